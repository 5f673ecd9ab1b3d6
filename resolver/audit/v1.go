package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
)

// v1 is OLM v1. A user is an extension that names just its channel.
type v1 struct {
	catalog *catalog.Snapshot
	pkg     string
	states  map[user]*state
	best    map[string]catalog.Declared // by channel
}

func newV1(r Request, pkg string) *v1 {
	o := &v1{catalog: r.Catalog, pkg: pkg, states: map[user]*state{}, best: map[string]catalog.Declared{}}
	for _, d := range r.Catalog.Declared(pkg) {
		for _, edge := range d.Edges {
			if best, found := o.best[edge.Channel]; !found || extension.Compare(d, best) > 0 {
				o.best[edge.Channel] = d
			}
		}
	}
	return o
}

func (o *v1) head(channel string) *catalog.Bundle { return o.best[channel].Bundle }

func (o *v1) start(u user) *state {
	u.listed = false
	if o.states[u] == nil {
		o.states[u] = &state{channel: u.channel, installed: u.bundle}
	}
	return o.states[u]
}

func (o *v1) upgrade(ctx context.Context, s *state) (move, error) {
	result, err := extension.Resolve(ctx, extension.Request{
		Extensions: []extension.Extension{extension.Extension{Package: o.pkg, Channels: []string{s.channel}}.With(s.installed)},
		Catalogs:   []extension.Catalog{{View: catalog.View{ID: auditedID, Snapshot: o.catalog}}},
	})
	if err != nil {
		return move{}, err
	}
	verdict, best := result.Extensions[0], o.head(s.channel)
	stop := &refusal{reason: cmp.Or(verdict.Reason, resolver.ReasonNoUpgradePath), installed: s.installed}
	switch {
	case verdict.Changes():
		return move{next: o.start(user{channel: s.channel, bundle: verdict.Bundle})}, nil
	case best == nil: // the package or the channel is gone
	case best.Name() == s.installed.Name():
		return move{}, nil
	case verdict.Refused != nil && verdict.Refused.Name() != s.installed.Name():
		stop.why = "OLM v1 refuses " + text.Version(verdict.Refused) + ": " + cmp.Or(wordRefusals(verdict.Refused), "its version cannot be read")
	default:
		stop.reason, stop.why = resolver.ReasonNoUpgradePath, o.wordDeadEnd(s.installed, best)
	}
	return move{refusal: stop}, nil
}

func (o *v1) wordDeadEnd(installed, best *catalog.Bundle) string {
	deprecated := slices.ContainsFunc(o.catalog.Declared(o.pkg), func(d catalog.Declared) bool {
		return d.Deprecated && slices.ContainsFunc(d.Edges, func(e catalog.Edge) bool { return e.Replaces == installed.Name() })
	})
	if deprecated {
		return "the entry that replaces " + text.Version(installed) + " is deprecated, so OLM v1 prefers to stay"
	}
	return "no entry leads from " + text.Version(installed) + " towards " + text.Version(best) + ", which OLM v1 ranks best"
}

func (o *v1) refuses(_ context.Context, u user) (*refusal, error) {
	if refusals := extension.Refusals(u.bundle); refusals != nil {
		return &refusal{reason: refusals[0].Reason, why: wordRefusals(u.bundle)}, nil
	}
	return nil, nil
}

func wordRefusals(b *catalog.Bundle) string {
	return strings.Join(slice.Map(extension.Refusals(b), func(r extension.Refusal) string { return r.Message }), "; ")
}
