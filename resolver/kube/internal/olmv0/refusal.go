package olmv0

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// mostRefusals bounds the culprits named to one subscription.
const mostRefusals = 3

// refusal is one reason for which stock OLM has no answer for a namespace.
type refusal struct {
	cause finding.Reference
	why   string
	next  string
}

// foreseeRefusal tells the subscriptions that OLM's refusal harms, and ties any
// refusal that it has recorded to its cause.
func (in *inspection) foreseeRefusal(l *findingList) {
	refusals := in.refusals(in.first)
	if !in.options.OwnResolver {
		in.noteUnknownRefusals()
	}
	for _, v := range in.ours.Result.Subscriptions {
		stock, _ := in.first.Answer.Verdict(v.Subscription)
		condition, recorded := raised(in.ns.Subscriptions[v.Subscription].Object, v1alpha1.SubscriptionResolutionFailed)
		if v.Outcome != resolver.OutcomeBlocked && (moves(v) || moves(stock) || stock.Adopted || recorded) {
			in.tellRefusals(l, stock, refusals)
		}
		if !recorded {
			continue
		}
		f := finding.Finding{
			Code: finding.ResolutionFailed, Severity: resolver.SeverityError, Cause: finding.Reference{Kind: "Namespace", Name: in.namespace},
			Message: quote("OLM could not resolve "+in.namespace, condition.Reason, condition.Message),
			Next:    "no cause for that shows in the input; if it persists, restart OLM's catalog operator, which caches catalogs",
		}
		if root, found := l.firstError(v.Subscription, explainsRefusal(refusals)); found {
			f.Next, f.Consequence = root.Next, true
		} else if len(refusals) > 0 {
			f.Next = refusals[0].next
		} else if !in.answered() {
			f.Next = "remove the cause that OLM gives"
		}
		l.add(v.Subscription, f)
	}
}

func explainsRefusal(refusals []refusal) func(finding.Finding) bool {
	return func(f finding.Finding) bool {
		return hasCode(finding.TooManyOperatorGroups, finding.NoOperatorGroup)(f) || slices.ContainsFunc(refusals, func(r refusal) bool { return r.cause == f.Cause })
	}
}

// tellRefusals leaves out a cause of which the subscription has been told already.
func (in *inspection) tellRefusals(l *findingList, v resolver.Verdict, refusals []refusal) {
	for i, r := range refusals {
		_, told := l.firstError(v.Subscription, func(f finding.Finding) bool { return f.Cause == r.cause })
		if told && !v.Adopted || i >= mostRefusals && r.cause != in.csvReference(nameOf(v.Installed)) {
			continue
		}
		l.add(v.Subscription, finding.Finding{
			Code: finding.RefusedByOLM, Severity: resolver.SeverityError, Cause: r.cause,
			Message: "OLM will resolve nothing in " + in.namespace + ": " + r.why, Next: r.next,
		})
	}
}

// noteUnknownRefusals notes what could make OLM refuse the namespace without our knowing.
func (in *inspection) noteUnknownRefusals() {
	if !in.answered() {
		in.skipped.add(skippedCheck{lackAnswer, in.namespace})
	}
	for _, view := range in.first.State.Catalogs {
		if _, reported := catalogState(in.objects, view.ID); !reported && len(in.first.Answer.Changes) > 0 {
			in.skipped.add(skippedCheck{lackCatalogStatus, view.ID.String()})
		}
	}
}

// answered reports whether we know what OLM makes of every subscription.
func (in *inspection) answered() bool {
	return !slices.ContainsFunc(in.first.State.Subscriptions, func(s resolver.Subscription) bool {
		v, _ := in.first.Answer.Verdict(s.Name)
		return in.inDoubt(s, v)
	})
}

// inDoubt reports whether a verdict rests on something that we lack and OLM may have.
func (in *inspection) inDoubt(s resolver.Subscription, v resolver.Verdict) bool {
	if v.Reason != resolver.ReasonCatalogNotFound {
		return upgrades.Waits(v) || v.Provisional != nil || v.Reason == resolver.ReasonUndecided
	}
	outOfSight := s.Catalog.Namespace == "" || in.objects.In(s.Catalog.Namespace).CatalogSources[s.Catalog.Name].Object != nil
	return !outOfSight && (!in.hasClusterCatalogs || !in.listed(v1alpha1.CatalogSourceKind))
}

// refusals lists the causes, apart from the number of OperatorGroups, of a request that asStock made.
func (in *inspection) refusals(step upgrades.Step) []refusal {
	if in.options.OwnResolver {
		return nil
	}
	return slices.Concat(in.catalogRefusals(step), in.subscriptionRefusals(step), in.changeRefusals(step), in.upgradeRefusals(step), in.installedRefusals(step))
}

func (in *inspection) catalogRefusals(step upgrades.Step) (refusals []refusal) {
	for _, view := range slices.SortedFunc(slices.Values(step.State.Catalogs), func(a, b catalog.View) int { return a.ID.Compare(b.ID) }) {
		fault, reported := catalogState(in.objects, view.ID)
		if fault.failing {
			refusals = append(refusals, refusal{catalogReference(view.ID), fault.words, "repair or delete CatalogSource " + view.ID.String()})
		}
		if reported || !view.Usable() {
			continue
		}
		if problem := in.fatalProblem(view.Snapshot); problem != "" {
			refusals = append(refusals, refusal{
				catalogReference(view.ID), "the registry of " + view.ID.String() + " will not start, because of " + problem,
				"correct that catalog until opm validate accepts it",
			})
		}
	}
	return refusals
}

// fatalProblem returns the first of a catalog's problems for which opm will not serve it, or "".
func (s *inspector) fatalProblem(snapshot *catalog.Snapshot) string {
	problem, known := s.fatalProblems[snapshot]
	if known {
		return problem
	}
	if i := slices.IndexFunc(snapshot.Problems(), func(p catalog.Problem) bool { return p.Rejected }); i >= 0 {
		problem = snapshot.Problems()[i].String()
	}
	s.fatalProblems[snapshot] = problem
	return problem
}

func (in *inspection) subscriptionRefusals(step upgrades.Step) (refusals []refusal) {
	for _, s := range step.State.Subscriptions {
		v, _ := step.Answer.Verdict(s.Name)
		name := wordSubscription(s.Name)
		culprit := strings.Replace(reasonRows[v.Reason].culprit, "CATALOG", s.Catalog.String(), 1)
		switch {
		case v.Adopted && in.clashesWithSuccessors(v.Installed):
			refusals = append(refusals, refusal{
				in.csvReference(v.Installed.Name()), name + " was created over CSV " + v.Installed.Name() + ", which OLM does not adopt",
				"delete CSV " + v.Installed.Name() + "; its CRDs and their objects stay, and OLM installs the operator afresh",
			})
		case in.inDoubt(s, v):
		case v.Reason == resolver.ReasonInvalidSubscription && s.Package != "" || in.ns.Subscriptions[s.Name].Err != nil:
			// What we could not read, an API server would refuse or prune.
		case s.Catalog == catalog.ID{} && s.Package != "":
			// OLM searches every catalog for it.
		case culprit != "" || v.Outcome == resolver.OutcomeBlocked:
			refusals = append(refusals, refusal{
				in.causeOf(s, v), name + " " + cmp.Or(culprit, "cannot be satisfied ("+string(v.Reason)+")"), "correct or delete " + name,
			})
		default:
			if b := in.unparsableCandidate(s, v); b != nil {
				refusals = append(refusals, refusal{
					in.subscriptionReference(s.Name), name + " could take " + b.Name() + ", which has a requirement that OLM cannot parse",
					"tell the maintainers of " + s.Catalog.String() + ", or delete " + name + " until they mend it",
				})
			}
		}
	}
	return refusals
}
