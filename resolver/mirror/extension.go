package mirror

import (
	"context"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// addExtension adds the states that one ClusterExtension passes through, in order.
func (s *Set) addExtension(ctx context.Context, cluster string, states []route.State) error {
	for i, state := range states {
		subject := finding.Subject{Cluster: cluster, Extension: state.Extension.Extensions[0].Name}
		full, path, err := followExtension(ctx, subject, state.Extension, func(view catalog.View) *catalog.Snapshot { return view.Snapshot })
		if err != nil {
			return err
		}
		s.addUser(user{full: full, version: state.Version, follow: func(ctx context.Context, other exchange) (way, error) {
			w, _, err := followExtension(ctx, subject, state.Extension, other)
			return w, err
		}})
		for n, v := range path.Steps {
			u := full.steps[n][0]
			s.catalog(u.view).addNeed(u.bundle, Need{Subject: subject, Channel: u.channel, Outcome: v.Outcome})
			s.addDoubt(subject, v.Provisional)
		}
		if i < len(states)-1 {
			continue
		}
		for _, u := range full.rests {
			s.catalog(u.view).addNeed(u.bundle, Need{Subject: subject, Channel: u.channel, Outcome: path.Final.Outcome})
		}
		if v := path.Final; v.Reason != "" {
			s.addGap(finding.Finding{Code: finding.Code(v.Reason), Subject: subject, Message: v.Message})
		}
		s.addDoubt(subject, path.Final.Provisional)
	}
	return nil
}

// followExtension takes a request's only extension to the end of its upgrades, on exchanged content.
func followExtension(ctx context.Context, subject finding.Subject, request extension.Request, other exchange) (w way, path *extension.Path, err error) {
	full := map[catalog.ID]catalog.View{}
	request.Catalogs = slices.Clone(request.Catalogs)
	for i, c := range request.Catalogs {
		if full[c.ID] = c.View; c.Usable() {
			request.Catalogs[i].Snapshot = other(c.View)
		}
	}
	e := request.Extensions[0]
	if path, err = extension.UpgradePath(ctx, request, e); err != nil {
		return w, nil, err
	}
	useOf := func(b *catalog.Bundle, id catalog.ID) use {
		followed := request.Catalogs[slices.IndexFunc(request.Catalogs, func(c extension.Catalog) bool { return c.ID == id })]
		return use{subject: subject, view: full[id], channel: channelFor(e, followed.Snapshot, b), bundle: b}
	}
	for _, v := range path.Steps {
		w.steps = append(w.steps, []use{useOf(v.Bundle, v.Catalog)})
		e = e.With(v.Bundle)
	}
	v := path.Final
	last, from := v.Bundle, v.Catalog
	if last == nil {
		last, from = request.InstalledBundle(e)
	}
	switch n := len(w.steps); {
	case n > 0 && w.steps[n-1][0].bundle == last:
		w.rests = w.steps[n-1]
	case last != nil:
		w.rests = []use{useOf(last, from)}
	}
	end := end{subject: subject, view: full[from], pkg: e.Package, installed: e.Installed.Name, reason: v.Reason, message: v.Message}
	switch {
	case v.Outcome == resolver.OutcomeHeld || v.Outcome == resolver.OutcomeBlocked:
		end.state = stuck
	case v.OutOfReach != nil:
		end.state, end.message = pinned, "no edge leads on to "+v.OutOfReach.Name()
	}
	w.ends = append(w.ends, end)
	return w, path, nil
}

// channelFor returns the best channel through which an extension gets a bundle: one that it follows, then one
// whose entry upgrades what is installed, and then the default or a stable one. It is nil if the bundle is in none.
func channelFor(e extension.Extension, snapshot *catalog.Snapshot, b *catalog.Bundle) (best *catalog.Channel) {
	p := snapshot.Package(b.Package())
	if p == nil {
		return nil
	}
	installed, _ := semver.Parse(e.Installed.Version)
	var bestRank []bool
	for _, c := range p.Channels() {
		i := slices.IndexFunc(c.Entries(), func(entry catalog.EntrySpec) bool { return entry.Name == b.Name() })
		if i < 0 {
			continue
		}
		entry := c.Entries()[i]
		covered, _ := catalog.ParseRange(entry.SkipRange)
		upgrades := e.Installed.Name != "" && (entry.Replaces == e.Installed.Name || slices.Contains(entry.Skips, e.Installed.Name) || covered.Contains(installed))
		if rank := []bool{slices.Contains(e.Channels, c.Name()), upgrades, c.Err() == nil, !p.Unstable(c.Name())}; best == nil || slices.CompareFunc(rank, bestRank, compareBools) > 0 {
			best, bestRank = c, rank
		}
	}
	return best
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
