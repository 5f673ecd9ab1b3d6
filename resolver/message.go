package resolver

import (
	"strconv"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/solver"
)

const (
	messageSize     = 256
	requirementSize = 80 // so that a long constraint leaves room for the rest
)

// oneLine fits a message to a status condition. Clauses come most important
// first, so it drops a last one that has little room rather than cut it.
func oneLine(message string) string {
	const shortestClause = 60
	if message = text.Plain(message); len(message) <= messageSize {
		return message
	}
	if end := strings.LastIndex(message[:messageSize], "; "); end > messageSize-shortestClause {
		return message[:end]
	}
	return text.Clip(message, messageSize)
}

// wordVerdict gives the one-line message. Why is the cause of a Held or Blocked verdict.
func (r *resolution) wordVerdict(s *subscription, v *Verdict, why string) string {
	var message string
	switch v.Outcome {
	case OutcomeInstall:
		message = "install " + v.Bundle.Name() + " from channel " + s.channel().Name() + " of " + s.Catalog.Namespace + "/" + s.Catalog.Name
	case OutcomeUpgrade:
		message = "upgrade " + v.Installed.Name() + " to " + v.Bundle.Name() + " from channel " + s.channel().Name() + " of " + s.Catalog.Namespace + "/" + s.Catalog.Name
	case OutcomeUpToDate:
		message = v.Installed.Name() + " is the head of channel " + s.headed().Name() + " of " + s.Catalog.Namespace + "/" + s.Catalog.Name
	case OutcomeHeld:
		message = "cannot upgrade " + wordBundle(v.Installed) + ": " + why
	case OutcomeBlocked:
		if message = "cannot install " + s.Package + ": " + why; s.Package == "" {
			message = "cannot install anything: " + why
		}
	}
	if v.PassedOver != nil {
		message += "; " + v.PassedOver.Name() + " is passed over"
	}
	if v.Provisional != nil && v.Reason != ReasonMissingDependency {
		message += "; provisional without " + wordCatalogs(v.Provisional, "and")
	}
	return oneLine(message)
}

// wordBundle gives "ledger 2.5.1", or the bundle's name if either part is unknown.
func wordBundle(b *catalog.Bundle) string {
	if version, ok := b.Version(); ok && b.Package() != "" {
		return b.Package() + " " + version.String()
	}
	return b.Name()
}

func (r *resolution) wordVar(v solver.Var) string {
	if r.isInstalled(v) {
		return "installed " + wordBundle(r.nodes[v].bundle)
	}
	return wordBundle(r.nodes[v].bundle)
}

func wordRequirement(requirement *catalog.Requirement) string {
	return text.Clip(requirement.String(), requirementSize)
}

func (r *resolution) wordRequires(v solver.Var, requirement *catalog.Requirement) string {
	return r.wordVar(v) + " requires " + wordRequirement(requirement)
}

// wordAdvice quotes a constraint's failureMessage, if it has one.
func wordAdvice(requirement *catalog.Requirement) string {
	if requirement.FailureMessage() == "" {
		return ""
	}
	return "; its author says: " + text.Fold(requirement.FailureMessage())
}

func wordCatalogs(ids []catalog.ID, conjunction string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return text.List(names, conjunction, 3)
}

func (c claim) String() string {
	if c.api != nil {
		return c.api.String()
	}
	return "package " + c.pkg
}

func (c claim) rule() string {
	if c.api != nil {
		return "a namespace can hold only one provider of " + c.api.String()
	}
	return "a namespace can hold only one " + c.pkg
}

func onlyOneEach(packages []string) string {
	return "a namespace can hold only one each of " + text.List(packages, "and", 4)
}

func (r *resolution) wordSetAside(cause *setAside) string {
	chain, id := cause.chain, r.views[cause.view].ID.String()
	var message string
	if last := len(chain) - 1; last > 0 {
		message = r.wordRequires(chain[last-1].Var, r.choices[chain[last].Choice].requirement) + ", and "
	}
	if cause.reserver != nil {
		return message + cause.claim.String() + " is kept for subscription " + strconv.Quote(cause.reserver.Name) +
			" until catalog " + id + " is available"
	}
	if catalog.ReasonOf(r.views[cause.view].Err) == catalog.ReasonLoading {
		return message + "catalog " + id + ", which may provide it, is still loading"
	}
	return message + "catalog " + id + ", which may provide it, is unavailable; restore or remove that catalog"
}
