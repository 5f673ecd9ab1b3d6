package resolver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/solver"
)

// install is a CSV that no other replaces.
type install struct {
	Installed
	v          solver.Var
	superseded bool // only while reading
	replacing  bool // the CSV that it replaces still exists
	owned      bool
	root       solver.Choice // if it is not owned
	needs      []solver.Choice
}

func (r *resolution) readInstalled() error {
	for _, in := range r.Installed {
		if in.Bundle == nil || in.Bundle.Name() == "" {
			return errors.New("an installed bundle is nil or has no name")
		}
		r.installs = append(r.installs, install{Installed: in})
	}
	slices.SortFunc(r.installs, func(a, b install) int { return cmp.Compare(a.Bundle.Name(), b.Bundle.Name()) })
	for i := range r.installs {
		in := &r.installs[i]
		if i > 0 && in.Bundle.Name() == r.installs[i-1].Bundle.Name() {
			return fmt.Errorf("installed bundle %q is listed twice", in.Bundle.Name())
		}
		if old := r.findInstall(in.Replaces); old != nil && old != in {
			old.superseded, in.replacing = true, true
		}
	}
	r.installs = slices.DeleteFunc(r.installs, func(in install) bool { return in.superseded })
	return nil
}

func (r *resolution) findInstall(name string) *install {
	if name == "" {
		return nil
	}
	i, found := slices.BinarySearchFunc(r.installs, name, func(in install, name string) int { return cmp.Compare(in.Bundle.Name(), name) })
	if !found {
		return nil
	}
	return &r.installs[i]
}

// assignInstalls gives each subscription its CSV, and puts both in the graph.
func (r *resolution) assignInstalls() {
	unowned := len(r.installs)
	own := func(s *subscription, in *install) {
		if s.install = in; in == nil || in.owned {
			return
		}
		in.owned, unowned = true, unowned-1
		in.Bundle = in.Bundle.InPackage(s.Package)
	}
	for i := range r.subs {
		s := &r.subs[i]
		own(s, cmp.Or(r.findInstall(s.CurrentCSV), r.findInstall(s.InstalledCSV)))
	}
	for i := 0; i < len(r.subs) && unowned > 0 && !r.NoAdoption; i++ {
		if s := &r.subs[i]; s.install == nil && s.pkg != nil {
			own(s, r.adoptable(s))
			s.adopted = s.install != nil
		}
	}
	for i := 0; i < len(r.subs) && unowned > 0; i++ {
		if s := &r.subs[i]; s.install == nil {
			s.stranger = r.findUnowned(func(b *catalog.Bundle) bool { return b.Package() == s.Package })
		}
	}
	slices.SortStableFunc(r.subs, func(a, b subscription) int { return trueFirst(a.install != nil, b.install != nil) })
	for i := range r.installs {
		r.addInstall(&r.installs[i])
	}
}

func (r *resolution) adoptable(s *subscription) *install {
	return r.findUnowned(func(b *catalog.Bundle) bool {
		return (b.Package() == "" || b.Package() == s.Package) && s.pkg.Knows(b.Name())
	})
}

func (r *resolution) findUnowned(match func(*catalog.Bundle) bool) *install {
	for i := range r.installs {
		if in := &r.installs[i]; !in.owned && match(in.Bundle) {
			return in
		}
	}
	return nil
}

// addInstall gives each requirement a choice of its own, so that it can be waived alone.
func (r *resolution) addInstall(in *install) {
	in.v = r.addNode(node{bundle: in.Bundle, view: noView})
	if !in.owned {
		in.root = r.addChoice(choice{install: in, listed: r.vars.list(in.v)})
	}
	start := len(r.needs)
	for _, requirement := range in.Bundle.Requirements() {
		if !r.metOutside(requirement) {
			r.needs = append(r.needs, r.addChoice(choice{install: in, requirement: requirement, home: noView}))
		}
	}
	in.needs = r.needs.since(start)
}
