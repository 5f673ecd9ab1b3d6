package audit

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// upgrade is one step on some user's way.
type upgrade struct{ from, to *catalog.Bundle }

// upgradeKey identifies an upgrade across catalogs.
type upgradeKey struct{ from, fromImage, to, toImage string }

func (u upgrade) key() upgradeKey {
	return upgradeKey{u.from.Name(), u.from.Image(), u.to.Name(), u.to.Image()}
}

// upgrade returns the step that s takes. There is none at the end of a way, or if only dependencies change.
func (s *state) upgrade() (_ upgrade, moves bool) {
	if s.next == nil || s.next.installed == s.installed {
		return upgrade{}, false
	}
	return upgrade{s.installed, s.next.installed}, true
}

// upgrades lists those that the users take, each once.
func (o *outcomes) upgrades() (all []upgrade) {
	visited, listed := map[*state]bool{}, map[upgrade]bool{}
	for _, s := range o.starts {
		for ; s != nil && !visited[s]; s = s.next {
			visited[s] = true
			if u, moves := s.upgrade(); moves && !listed[u] {
				all, listed[u] = append(all, u), true
			}
		}
	}
	return all
}

func keysOf(upgrades []upgrade) map[upgradeKey]bool {
	keys := make(map[upgradeKey]bool, len(upgrades))
	for _, u := range upgrades {
		keys[u.key()] = true
	}
	return keys
}

// fault is what is wrong with an upgrade that resolution allows.
type fault struct {
	code finding.Code
	to   *catalog.Bundle
	// It has one of these.
	lostModes []catalog.InstallMode
	lostAPIs  []catalog.API
	clauses   []string // each says why the upgrade fails
}

// fails reports whether the upgrade fails for all who take it. A loss concerns only some.
func (f *fault) fails() bool { return f.clauses != nil }

// judgement is what is known of one upgrade.
type judgement struct {
	faults    []*fault
	unchecked []finding.Code
	// unread is why some manifests that should be there could not be read.
	unread error
}

// judge judges the upgrades of one package, each once.
type judge struct {
	Request
	// older has the upgrades of the older catalog's users. Nothing is pulled for those.
	older map[upgradeKey]bool

	judged      map[upgrade]judgement
	faultsAhead map[*state][]*fault
	manifests   map[manifestsKey]manifests
}

func newJudge(r Request, older *outcomes) *judge {
	return &judge{
		Request: r, older: keysOf(older.upgrades()),
		judged: map[upgrade]judgement{}, faultsAhead: map[*state][]*fault{}, manifests: map[manifestsKey]manifests{},
	}
}

func (j *judge) of(ctx context.Context, u upgrade) judgement {
	verdict, known := j.judged[u]
	if known {
		return verdict
	}
	had, knownBefore := u.from.InstallModes()
	has, knownAfter := u.to.InstallModes()
	switch {
	case j.AsV1:
		verdict.faults = refusedByV1(u)
	case knownBefore && knownAfter:
		if lost := slices.DeleteFunc(slices.Clone(had), func(m catalog.InstallMode) bool { return slices.Contains(has, m) }); len(lost) > 0 {
			verdict.faults = []*fault{{code: finding.DropsInstallMode, to: u.to, lostModes: lost}}
		}
	}
	if !knownBefore || !knownAfter {
		verdict.unchecked = append(verdict.unchecked, finding.DropsInstallMode)
	}
	if lost := lostAPIs(u); lost != nil {
		verdict.faults = append(verdict.faults, &fault{code: finding.DropsAPIVersion, to: u.to, lostAPIs: lost})
	}
	j.lookInside(ctx, u, &verdict)
	j.judged[u] = verdict
	return verdict
}

// refusedByV1 returns why OLM v1 will not take a user from a bundle that it can install to the one that it has chosen.
func refusedByV1(u upgrade) (faults []*fault) {
	if extension.Refusals(u.from) != nil {
		return nil
	}
	for _, r := range extension.Refusals(u.to) {
		faults = append(faults, &fault{code: finding.Code(r.Reason), to: u.to, clauses: []string{r.Message}})
	}
	return faults
}

// lostAPIs leaves out the kinds that are dropped whole.
func lostAPIs(u upgrade) (lost []catalog.API) {
	if slices.Equal(u.from.APIs(), u.to.APIs()) {
		return nil
	}
	for _, api := range u.from.APIs() {
		sameKind := func(other catalog.API) bool { return other.Kind == api.Kind && other.Group == api.Group }
		if !slices.Contains(u.to.APIs(), api) && slices.ContainsFunc(u.to.APIs(), sameKind) {
			lost = append(lost, api)
		}
	}
	return lost
}

// ahead returns the first fault of each code on the way from a state.
func (j *judge) ahead(ctx context.Context, start *state) []*fault {
	var way []*state
	for s := start; s != nil; s = s.next {
		if _, known := j.faultsAhead[s]; known {
			break
		}
		way = append(way, s)
	}
	for _, s := range slices.Backward(way) {
		faults := j.faultsAhead[s.next]
		if u, moves := s.upgrade(); moves {
			faults = firstOfEachCode(j.of(ctx, u).faults, faults)
		}
		j.faultsAhead[s] = faults
	}
	return j.faultsAhead[start]
}

// failures gives each user the faults ahead of them.
func (j *judge) failures(ctx context.Context, o *outcomes) (failures []failure) {
	listed := map[failureKey]bool{}
	for i, start := range o.starts {
		for _, fault := range j.ahead(ctx, start) {
			if f := (failure{user: o.users[i], code: fault.code, fault: fault}); !listed[f.key()] {
				failures, listed[f.key()] = append(failures, f), true
			}
		}
	}
	return failures
}

func firstOfEachCode(now, later []*fault) []*fault {
	if now == nil {
		return later
	}
	return slices.Concat(now, slices.DeleteFunc(slices.Clone(later), func(l *fault) bool {
		return slices.ContainsFunc(now, func(n *fault) bool { return n.code == l.code })
	}))
}
