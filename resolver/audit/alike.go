package audit

import (
	"context"
	"regexp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/resolver"
)

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+([-+.]\w+)*`)

// gist returns a message without its version numbers. Faults of one gist are alike.
func gist(message string) string { return versionNumber.ReplaceAllString(message, "") }

// likeness is equal for the harms that share a finding.
type likeness struct {
	code    Code
	channel string
	atHead  bool
	reason  resolver.Reason
	gist    string
	lostTo  *catalog.Bundle
}

func (h harm) likeness() likeness {
	l := likeness{code: h.code, channel: h.channel, atHead: h.atHead}
	if h.refusal != nil {
		l.reason, l.gist = h.refusal.verdict.Reason, gist(h.refusal.verdict.Message)
	} else {
		l.lostTo = h.loss.to
	}
	return l
}

// gather returns the harms of each finding.
func (r *reporter) gather(ctx context.Context, harms []harm) (groups [][]harm, err error) {
	for _, alike := range group.By(harms, harm.likeness) {
		if alike[0].likeness().reason != resolver.ReasonNoUpgradePath {
			groups = append(groups, alike)
			continue
		}
		causes, err := r.deadEndCauses(ctx, alike)
		if err != nil {
			return nil, err
		}
		groups = append(groups, group.By(alike, func(h harm) resolver.FactKind { return causes[h.refusal.verdict.Installed] })...)
	}
	return groups, nil
}

// mostDiagnosed is how many dead ends of one channel are told apart. Each costs a pass over it.
const mostDiagnosed = 100

// deadEndCauses returns the kind of cause of each, or nothing if there is just one or there are too many.
func (r *reporter) deadEndCauses(ctx context.Context, harms []harm) (map[*catalog.Bundle]resolver.FactKind, error) {
	causes := map[*catalog.Bundle]resolver.FactKind{}
	ends := group.By(harms, func(h harm) *catalog.Bundle { return h.refusal.verdict.Installed })
	if len(ends) == 1 || len(ends) > mostDiagnosed {
		return causes, nil
	}
	for _, end := range ends {
		explanation, err := r.allowance.explain(ctx, end[0].refusal.request)
		if err != nil {
			return nil, err
		}
		for _, fact := range explanation.Facts {
			causes[end[0].refusal.verdict.Installed] = fact.Kind // the last is the cause
		}
	}
	return causes, nil
}
