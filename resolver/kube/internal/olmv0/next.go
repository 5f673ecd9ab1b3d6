package olmv0

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// nextStep is a finding's Next and Action. The zero value means that none was found.
type nextStep struct {
	text   string
	action finding.Action
}

func advice(text string) nextStep { return nextStep{text: text} }

func stepOf(f finding.Finding) nextStep { return nextStep{f.Next, f.Action} }

func remedyStep(remedy resolver.Remedy) nextStep {
	return nextStep{remedy.String(), finding.Action{Remedy: &remedy}}
}

func (n nextStep) found() bool { return n.text != "" }

// or returns the other step if this one was not found.
func (n nextStep) or(other nextStep) nextStep {
	if n.found() {
		return n
	}
	return other
}

// in returns the finding with this as its next step.
func (n nextStep) in(f finding.Finding) finding.Finding {
	f.Next, f.Action = n.text, n.action
	return f
}

// following returns the finding as a consequence of another, whose next step it takes.
func following(root, f finding.Finding) finding.Finding {
	f.Consequence = true
	return stepOf(root).in(f)
}

// kubectl returns a step with a command on one object. A name that no API server would
// take could be read as a flag, and gets no command.
func kubectl(text, namespace, command, name string, flags ...string) nextStep {
	if !validName(namespace) || !validName(name) {
		return advice(text)
	}
	return nextStep{text, finding.Action{Kubectl: slices.Concat([]string{"-n", namespace}, strings.Fields(command), []string{name}, flags)}}
}

// members are those of a JSON object in a merge patch, where nil removes one.
type members = map[string]any

// patchSpec and patchStatus return the flags of a kubectl patch.
func patchSpec(spec members) []string {
	patch, _ := json.Marshal(members{"spec": spec})
	return []string{"--type", "merge", "-p", string(patch)}
}

func patchStatus(status members) []string {
	patch, _ := json.Marshal(members{"status": status})
	return []string{"--subresource", "status", "--type", "merge", "-p", string(patch)}
}
