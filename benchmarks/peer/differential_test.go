package peer

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/bulkhead/bulkhead/benchmarks/internal/measure"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/resolver"
)

var cases = flag.Int("cases", 200, "how many random worlds TestDifferential tries")

// standing says how OLM's answer stands to ours. Each case has one.
type standing string

const (
	samePlan        standing = "the same plan"
	morePreferred   standing = "ours is more preferred: in every order of the subscriptions"
	otherOrder      standing = "ours is more preferred: OLM's would be, in another order of the subscriptions"
	otherChannel    standing = "ours is more preferred: a subscription names no channel"
	invalidPlan     standing = "OLM's plan is invalid"
	notAnUpgrade    standing = "OLM follows a skipRange to the installed version or a lower one"
	ignoresHold     standing = "OLM upgrades a CSV that is not upgradeable"
	refusesOutage   standing = "OLM refuses the namespace: a catalog has failed"
	refusesBad      standing = "OLM refuses the namespace: a subscription is bad"
	refusesAdoption standing = "OLM refuses the namespace: a subscription was created over a CSV"
	refusesUnmet    standing = "OLM refuses the namespace: a subscription or requirement cannot be met"
	refusesOther    standing = "OLM refuses the namespace: with some other error"
	refusesSolvable standing = "OLM refuses the namespace: yet our plan meets everything"
)

// TestDifferential puts random worlds to both resolvers, and to ours both ways. OLM's answers vary from
// run to run, and so do the counts, but what is asserted holds for any answer.
func TestDifferential(t *testing.T) {
	const batch = 50 // each subtest stops its servers
	counts := map[standing]int{}
	for from := 0; from < *cases; from += batch {
		t.Run(fmt.Sprint("from seed ", from), func(t *testing.T) {
			for seed := from; seed < min(from+batch, *cases); seed++ {
				w := randomWorld(seed)
				ours, theirs := measure.Answer(t, w.Request()), askOLM(t, w)
				found, err := judge(w, ours, theirs)
				if err != nil {
					t.Fatalf("seed %d: %v\n%s\nours: %v\nOLM's: %v, with error %v", seed, err, w, oracle.AnswerOf(ours).Plan, theirs.plan(w), theirs.err)
				}
				counts[found]++
				viaSAT := w.Request()
				viaSAT.SATOnly = true
				byGini := measure.Answer(t, viaSAT)
				if _, err := judge(w, byGini, theirs); err != nil || !reflect.DeepEqual(oracle.AnswerOf(ours), oracle.AnswerOf(byGini)) {
					t.Fatalf("seed %d: with SATOnly the answer is %v, with error %v\n%s", seed, oracle.AnswerOf(byGini), err, w)
				}
				if found == samePlan {
					checkWorsePlansFail(t, seed, w, ours, theirs)
				}
			}
		})
	}
	for _, found := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d  %s", counts[found], found)
	}
	// Many plans must be compared, and most must agree: with an order of preference
	// that was not OLM's, our plans would still be the best by our own lights.
	if differ := counts[morePreferred] + counts[otherOrder] + counts[invalidPlan]; counts[samePlan] < *cases/3-10 || differ > 10+counts[samePlan]/10 {
		t.Errorf("only %d plans are the same as OLM's, and %d differ", counts[samePlan], differ)
	}
}

// checkWorsePlansFail shows that judge can fail, by denying us each bundle of the best plan in turn.
func checkWorsePlansFail(t *testing.T, seed int, w oracle.World, best *resolver.Result, theirs olmAnswer) {
	request := w.Request()
	for _, change := range best.Changes {
		request.Rules = []resolver.Rule{func(b *catalog.Bundle) error {
			if b.Image() == change.Bundle.Image() {
				return errors.New("denied")
			}
			return nil
		}}
		if found, err := judge(w, measure.Answer(t, request), theirs); err == nil {
			t.Fatalf("seed %d: a worse plan, without %s, passes as %q\n%s", seed, change.Bundle.Name(), found, w)
		}
	}
}

// judge returns an error unless our plan is valid and, if OLM's is too, meets
// everything and is at least as preferred.
func judge(w oracle.World, result *resolver.Result, answer olmAnswer) (standing, error) {
	ours, theirs := oracle.AnswerOf(result).Plan, answer.plan(w)
	if err := oracle.Check(w, ours); err != nil {
		return "", fmt.Errorf("our plan is invalid: %w", err)
	}
	anyVerdict := func(test func(resolver.Verdict) bool) bool { return slices.ContainsFunc(result.Subscriptions, test) }
	complete := len(ours.Waived) == 0 && servesAll(w, ours)
	switch {
	case answer.err == nil:
	case len(result.CatalogErrors) > 0:
		return refusesOutage, nil
	case !answer.unsatisfiable():
		return refusesOther, nil
	case anyVerdict(func(v resolver.Verdict) bool { return v.Reason == resolver.ReasonChannelNotFound }):
		return refusesBad, nil
	case anyVerdict(func(v resolver.Verdict) bool { return v.Adopted || v.Reason == resolver.ReasonUnownedInstall }):
		return refusesAdoption, nil
	case !complete || len(result.Problems) > 0:
		return refusesUnmet, nil
	default:
		return refusesSolvable, nil
	}

	for _, c := range theirs.Changes {
		switch csv := installedOf(w, c.Package); {
		case csv == nil:
		case csv.NotUpgradeable:
			return ignoresHold, nil
		case hasWideSkipRange(w, c) && newerFirst(selections(w, theirs)[c.Package], selection{Bundle: &csv.Bundle}) >= 0:
			return notAnUpgrade, nil
		}
	}
	if oracle.Check(w, theirs) != nil || !servesAll(w, theirs) {
		return invalidPlan, nil //nolint:nilerr // OLM's faults are counted, not failed
	}
	if !complete {
		return "", errors.New("OLM's plan meets everything, and ours does not")
	}
	theirsWins := func(order []oracle.Subscription) bool { return comparePlans(w, order, theirs, ours) < 0 }
	switch order := queued(w); {
	case maps.Equal(selections(w, ours), selections(w, theirs)):
		return samePlan, nil
	case comparePlans(w, order, ours, theirs) >= 0:
		return "", errors.New("OLM's plan is another, and no less preferred")
	case someOrder(order, 0, theirsWins):
		return otherOrder, nil
	case slices.ContainsFunc(order, func(s oracle.Subscription) bool {
		return s.Channel == "" && selections(w, ours)[s.Package] != selections(w, theirs)[s.Package]
	}):
		return otherChannel, nil
	}
	return morePreferred, nil
}

// servesAll reports whether each subscription with nothing installed gets a bundle that it asks for.
func servesAll(w oracle.World, plan oracle.Plan) bool {
	return !slices.ContainsFunc(w.Subscriptions, func(s oracle.Subscription) bool {
		return s.InstalledCSV == "" && !slices.ContainsFunc(plan.Changes, func(c oracle.Change) bool {
			return c.Catalog == s.Catalog && c.Package == s.Package &&
				(s.Channel == "" || s.Channel == c.Channel) && (s.StartingCSV == "" || s.StartingCSV == c.Bundle)
		})
	})
}
