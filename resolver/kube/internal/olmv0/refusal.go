package olmv0

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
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
	next  nextStep
	// culprit is the subscription at fault, if one is.
	culprit string
}

func (r refusal) sameCause(other refusal) bool { return r.cause == other.cause }

// foreseeRefusals tells the subscriptions that OLM's refusal harms, and ties any
// refusal that it has recorded to its cause.
func (in *inspection) foreseeRefusals(l *findingList) {
	if !in.options.OwnResolver {
		in.noteUnknownRefusals()
	}
	for _, v := range in.ours.Result.Subscriptions {
		stock, _ := in.first.Answer.Verdict(v.Subscription)
		condition, recorded := raised(in.ns.Subscriptions[v.Subscription].Object, v1alpha1.SubscriptionResolutionFailed)
		recorded = recorded && !in.options.ForeseenOnly
		harmed := v.Outcome != resolver.OutcomeBlocked && (moves(v) || moves(stock) || recorded)
		for i, r := range in.refusals {
			// Of a CSV that needs adopting, the verdict says nothing unless it is UnownedInstall.
			own := r.culprit == v.Subscription && r.cause.Kind == v1alpha1.ClusterServiceVersionKind
			if _, told := l.firstError(v.Subscription, hasCause(r.cause)); own || harmed && !told && i < mostRefusals {
				l.add(v.Subscription, in.refusalFinding(l, r))
			}
		}
		if recorded {
			l.add(v.Subscription, in.recordedRefusal(l, v.Subscription, condition))
		}
	}
	in.foreseeLaterRefusal(l)
}

// foreseeLaterRefusal tells those who would still move at the first step that OLM refuses, if that lies ahead.
func (in *inspection) foreseeLaterRefusal(l *findingList) {
	if len(in.refusals) > 0 {
		return
	}
	steps := stepsOf(in.way)
	for i := 1; i < len(steps); i++ {
		refusals := in.choiceRefusals(steps[i])
		if len(refusals) == 0 {
			continue
		}
		r := refusals[0]
		f := in.refusalFinding(l, r)
		f.Message = text.Count(i, "step") + " from now, " + f.Message
		for _, v := range steps[i].Answer.Subscriptions {
			if !moves(v) && v.Subscription != r.culprit {
				continue
			}
			// The refusal follows the last step that is taken.
			if f.Severity = resolver.SeverityError; i > 1 && in.manual != nil {
				f.Severity = resolver.SeverityWarning
			}
			l.add(l.known(v.Subscription), f)
		}
		return
	}
}

// refusalFinding prefers the edit that was found for the culprit, or the cure for its CSV.
func (in *inspection) refusalFinding(l *findingList, r refusal) finding.Finding {
	if root, found := l.find(r.culprit, hasCause(r.cause)); found && root.Action.Remedy != nil {
		r.next = stepOf(root)
	}
	if csv := in.ns.CSVs[r.cause.Name].Object; csv != nil && r.culprit == "" && r.cause == in.csvReference(csv.Name) {
		if root, found := rootOf(l, csv, finding.CSVFailed, finding.CSVPending); found && root.Cause == r.cause {
			r.next = stepOf(root)
		}
	}
	return r.next.in(finding.Finding{
		Code: finding.RefusedByOLM, Severity: resolver.SeverityError, Cause: r.cause, Message: "OLM will resolve nothing in " + in.namespace + ": " + r.why,
	})
}

func (in *inspection) recordedRefusal(l *findingList, subscription string, condition v1alpha1.SubscriptionCondition) finding.Finding {
	f := finding.Finding{
		Code: finding.ResolutionFailed, Severity: resolver.SeverityError, Cause: in.namespaceReference(),
		Message: quote("OLM could not resolve "+in.namespace, condition.Reason, condition.Message),
	}
	root, found := l.firstError(subscription, func(f finding.Finding) bool {
		return hasCode(finding.TooManyOperatorGroups, finding.NoOperatorGroup)(f) || slices.ContainsFunc(in.refusals, refusal{cause: f.Cause}.sameCause)
	})
	general := advice("no cause for that shows in the input; if it persists, restart OLM's catalog operator, which caches catalogs")
	switch {
	case found:
		return following(root, f)
	case len(in.refusals) > 0:
		return stepOf(in.refusalFinding(l, in.refusals[0])).in(f)
	case !in.answered():
		general = advice("check again with the content of every catalog that " + in.namespace + " can see, to find the culprit")
	}
	return in.cureFor(condition.Message).or(general).in(f)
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
	return !outOfSight && (!in.input.hasClusterCatalogs || !in.input.listed(v1alpha1.CatalogSourceKind))
}

// refusalsOf lists the causes, apart from the OperatorGroups, for the namespace as it is.
func (in *inspection) refusalsOf(step upgrades.Step) []refusal {
	if in.options.OwnResolver {
		return nil
	}
	return slices.Concat(in.catalogRefusals(step), in.choiceRefusals(step), in.upgradeRefusals(step), in.installedRefusals(step))
}

// choiceRefusals lists those that an edit or a later step can bring about.
func (in *inspection) choiceRefusals(step upgrades.Step) []refusal {
	if in.options.OwnResolver {
		return nil
	}
	return slices.Concat(in.subscriptionRefusals(step), in.changeRefusals(step))
}

func (in *inspection) catalogRefusals(step upgrades.Step) (refusals []refusal) {
	for _, view := range slices.SortedFunc(slices.Values(step.State.Catalogs), func(a, b catalog.View) int { return a.ID.Compare(b.ID) }) {
		fault, reported := catalogState(in.objects, view.ID)
		if fault.failing {
			refusals = append(refusals, refusal{cause: catalogReference(view.ID), why: fault.words, next: advice("repair or delete CatalogSource " + view.ID.String())})
		}
		if reported || !view.Usable() {
			continue
		}
		if problem := in.fatalProblem(view.Snapshot); problem != "" {
			refusals = append(refusals, refusal{
				cause: catalogReference(view.ID), why: "the registry of " + view.ID.String() + " will not start, because of " + problem,
				next: advice("correct that catalog until opm validate accepts it"),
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
		switch unowned := in.toAdopt(step, s, v); {
		case unowned != nil:
			refusals = append(refusals, refusal{
				in.csvReference(unowned.Name()), name + " was created over CSV " + unowned.Name() + ", which OLM does not adopt", in.link(s.Name, unowned), s.Name,
			})
		case in.inDoubt(s, v):
		case v.Reason == resolver.ReasonInvalidSubscription && s.Package != "" || in.ns.Subscriptions[s.Name].Err != nil:
			// What we could not read, an API server would refuse or prune.
		case s.Catalog == catalog.ID{} && s.Package != "":
			// OLM searches every catalog for it.
		case culprit != "" || v.Outcome == resolver.OutcomeBlocked:
			next := "correct or delete " + name
			if v.Installed != nil {
				next = "repair " + name + ", or delete just that Subscription, which leaves its operator running"
			}
			refusals = append(refusals, refusal{in.causeOf(s, v), name + " " + cmp.Or(culprit, "cannot be satisfied ("+string(v.Reason)+")"), advice(next), s.Name})
		default:
			if b := in.unparsableCandidate(s, v); b != nil {
				refusals = append(refusals, refusal{
					in.subscriptionReference(s.Name), name + " could take " + b.Name() + ", which has a requirement that OLM cannot parse",
					advice("tell the maintainers of " + s.Catalog.String() + ", or delete " + name + " until they mend it"), s.Name,
				})
			}
		}
	}
	return refusals
}
