package cli

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// patchCommand makes a switch, in the cluster that was read. The resource is
// qualified because other products have a Subscription too.
func (it *itinerary) patchCommand(namespace string, s route.Switch) string {
	channel, _ := json.Marshal(s.Channel.Name())
	words := append([]string{"kubectl"}, it.state.flags.live.kubectlFlags()...)
	words = append(words, "-n", namespace, "patch", "sub.operators.coreos.com/"+s.Subscription,
		"--type", "merge", "-p", `{"spec":{"channel":`+string(channel)+`}}`)
	return strings.Join(slice.Map(words, shellWord), " ")
}

func (f *liveFlags) kubectlFlags() (words []string) {
	if f.kubeconfig != "" {
		words = append(words, "--kubeconfig", f.kubeconfig)
	}
	if f.context != "" {
		words = append(words, "--context", f.context)
	}
	return words
}

var inertInShell = regexp.MustCompile(`^[\w./:@-]+$`)

// shellWord quotes a word for a POSIX shell, on one line.
func shellWord(word string) string {
	if inertInShell.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(text.Plain(word), "'", `'\''`) + "'"
}
