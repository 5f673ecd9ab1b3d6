package resolver

import (
	"cmp"
	"slices"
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
	case Install:
		message = "install " + v.Bundle.Name() + " from channel " + s.channel().Name() + " of " + s.Catalog.Namespace + "/" + s.Catalog.Name
	case Upgrade:
		message = "upgrade " + v.Installed.Name() + " to " + v.Bundle.Name() + " from channel " + s.channel().Name() + " of " + s.Catalog.Namespace + "/" + s.Catalog.Name
	case UpToDate:
		message = v.Installed.Name() + " is the head of channel " + s.headed().Name() + " of " + s.Catalog.Namespace + "/" + s.Catalog.Name
	case Held:
		message = "cannot upgrade " + wordBundle(v.Installed) + ": " + why
	case Blocked:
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
	return "; its author says: " + strings.Join(strings.Fields(requirement.FailureMessage()), " ")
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

func (r *resolution) wordRefutation(proof refutation) string {
	best := r.choices[proof.subject].listed[0]
	if proof.reason() == ReasonMissingDependency {
		return r.wordMissing(proof, best)
	}
	return r.wordConflict(proof, best)
}

// wordMissing follows the best providers down to a requirement that has none.
func (r *resolution) wordMissing(proof refutation, best solver.Var) string {
	first := r.coreNeeds(proof, best)[0]
	last, requirer := r.deadEnd(proof, first, best, map[solver.Choice]bool{})
	missing := &r.choices[last]
	message := r.wordRequires(best, r.choices[first].requirement)
	if last != first {
		message += "; " + r.wordRequires(requirer, missing.requirement)
	}
	switch excluded := r.excludedProviders(missing); {
	case missing.searchErr != nil:
		message += ", but " + missing.searchErr.Error()
	case len(excluded) > 0:
		message += ", but its provider " + r.wordVar(excluded[0]) + " is ineligible: " + r.nodes[excluded[0]].ineligible.Error()
	default:
		message += ", which no available catalog provides"
	}
	advice := "; add a catalog with a usable provider"
	if cause := r.choices[proof.subject].sub.setAside; cause != nil {
		advice = "; restore catalog " + r.views[cause.view].ID.String() + ", which may provide it"
	}
	return message + cmp.Or(wordAdvice(missing.requirement), wordAdvice(r.choices[first].requirement), advice)
}

// deadEnd returns a choice of the proof that has no candidates, with a variable that needs it.
func (r *resolution) deadEnd(proof refutation, c solver.Choice, requirer solver.Var, seen map[solver.Choice]bool) (solver.Choice, solver.Var) {
	if len(r.choices[c].listed) == 0 {
		return c, requirer
	}
	seen[c] = true
	for _, v := range r.choices[c].listed {
		for _, need := range r.coreNeeds(proof, v) {
			if !seen[need] {
				if end, by := r.deadEnd(proof, need, v, seen); by != noVar {
					return end, by
				}
			}
		}
	}
	return c, noVar
}

// excludedProviders returns the ineligible bundles that would meet the requirement.
func (r *resolution) excludedProviders(c *choice) (excluded []solver.Var) {
	for _, view := range r.rankedViews() {
		if !r.views[view].Usable() {
			continue
		}
		r.bundles, _ = r.views[view].Snapshot.AppendProviders(r.ctx, r.bundles[:0], c.requirement) // c.searchErr has any error
		for _, b := range r.bundles {
			if v := r.variable(view, b); r.nodes[v].ineligible != nil {
				excluded = append(excluded, v)
			}
		}
	}
	return excluded
}

func (r *resolution) wordConflict(proof refutation, best solver.Var) string {
	message, own, rivals := r.wordVar(best), r.coreNeeds(proof, best), r.rivals(proof)
	if len(own) > 0 {
		message += " requires " + r.wordNeeds(own) + ", which"
	}
	switch {
	case len(rivals) > 0:
		message += " conflicts with " + r.wordRival(proof, rivals[0])
		if len(rivals) > 1 {
			message += " (and " + strconv.Itoa(len(rivals)-1) + " more)"
		}
	case len(own) > 1:
		message += " cannot be installed together"
	default:
		message += " leads to requirements that contradict each other"
	}
	if len(own) > 0 && r.choices[own[0]].requirement.FailureMessage() != "" {
		return message + wordAdvice(r.choices[own[0]].requirement)
	}
	rule := r.claims[proof.Groups[0]].rule()
	if len(proof.Groups) > 1 {
		var packages []string
		for _, group := range proof.Groups {
			if pkg := r.claims[group].pkg; pkg != "" {
				packages = append(packages, pkg)
			}
		}
		if len(packages) > 1 {
			rule = onlyOneEach(packages)
		}
	}
	return message + "; " + rule
}

func (r *resolution) wordNeeds(needs []solver.Choice) string {
	words := make([]string, len(needs))
	for i, need := range needs {
		words[i] = wordRequirement(r.choices[need].requirement)
	}
	return text.List(words, "and", 2)
}

// wordRival names the other side of a conflict, with its requirement if it has just one.
func (r *resolution) wordRival(proof refutation, root solver.Choice) string {
	c := r.choices[root]
	var name string
	switch {
	case len(c.listed) > 1:
		name = "subscription " + strconv.Quote(c.sub.Name)
	case r.isInstalled(c.listed[0]):
		name = r.wordVar(c.listed[0])
	default:
		name = r.wordVar(c.listed[0]) + " of subscription " + strconv.Quote(c.sub.Name)
	}
	needs := r.coreNeeds(proof, c.listed[0])
	for _, v := range c.listed[1:] {
		if !slices.Equal(needs, r.coreNeeds(proof, v)) {
			return "every option of " + name
		}
	}
	if len(needs) > 0 {
		name += ", which requires " + r.wordNeeds(needs)
	} else if len(c.listed) > 1 {
		name += ", which can have only " + wordSpans(r.spans(c.listed), c.sub.Catalog, "or")
	}
	return name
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
