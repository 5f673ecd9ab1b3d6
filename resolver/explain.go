package resolver

import (
	"context"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
	"github.com/bulkhead/bulkhead/resolver/internal/words"
)

// Explanation is the case for one verdict. String words it for people.
type Explanation struct {
	Verdict Verdict
	// Facts start from the subscription and follow the chain to the cause. They
	// are empty if it got the best bundle on offer, and for certain.
	Facts []Fact
	// Remedies are alternatives, each of which was tried by solving again. Those
	// that there was no budget left to try are missing.
	Remedies []Remedy
}

// Explain resolves the request, and gives the facts behind one subscription's
// verdict with the remedies that work. Each remedy tried costs a resolution of
// the part of the namespace that it concerns. Its errors are those of [Resolve];
// an unknown subscription is an invalid request.
func Explain(ctx context.Context, request Request, subscription string) (*Explanation, error) {
	_, explanations, err := explain(ctx, request, func(name string) bool { return name == subscription })
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(explanations, func(e *Explanation) bool { return e != nil })
	if i < 0 {
		return nil, fmt.Errorf("%w: there is no subscription %q", ErrInvalidRequest, subscription)
	}
	return explanations[i], nil
}

// ExplainAll is [Resolve] with an explanation for each verdict, in the order of
// Result.Subscriptions, all from the one resolution and the one budget.
func ExplainAll(ctx context.Context, request Request) (*Result, []*Explanation, error) {
	return explain(ctx, request, func(string) bool { return true })
}

// explain leaves nil the explanations that are not wanted.
func explain(ctx context.Context, request Request, wanted func(name string) bool) (*Result, []*Explanation, error) {
	c, err := newCall(&request)
	if err != nil {
		return nil, nil, err
	}
	options := c.options
	options.Explain = wanted
	resolution, err := c.resolve(ctx, request.state(), options)
	if err != nil {
		return nil, nil, err
	}
	result, trials := resultOf(resolution, nil), &trials{call: c, state: request.state(), base: resolution}
	explanations := make([]*Explanation, len(result.Subscriptions))
	var easy, undecided []*cause.Verdict
	for i := range resolution.Verdicts {
		switch v := &resolution.Verdicts[i]; {
		case !wanted(v.Name):
		case v.Reason() == reason.Undecided:
			undecided = append(undecided, v)
		default:
			easy = append(easy, v)
		}
	}
	for _, v := range append(easy, undecided...) { // whose remedies may use up the budget
		e := &Explanation{Verdict: result.Subscriptions[v.Position]}
		for _, fact := range words.Facts(v, v.Awaiting(resolution.Culprits)) {
			e.Facts = append(e.Facts, factOf(fact))
		}
		e.Remedies, err = trials.remedies(ctx, v)
		if err != nil {
			return nil, nil, err
		}
		explanations[v.Position] = e
	}
	return result, explanations, nil
}

// String gives the verdict's message, the facts and what to do, in at most 15
// lines. Where the facts do not fit, the middle of the longest chain is left out.
func (e *Explanation) String() string {
	facts, remedies := make([]words.Fact, len(e.Facts)), make([]string, len(e.Remedies))
	for i, fact := range e.Facts {
		facts[i] = fact.toWords()
	}
	for i, remedy := range e.Remedies {
		remedies[i] = remedy.String()
	}
	return words.LongForm(e.Verdict.Message, reason.Reason(e.Verdict.Reason), facts, remedies)
}
