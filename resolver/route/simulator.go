package route

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

// simulator works out what follows each action on one group of entangled operators.
type simulator struct {
	releases []release
	fails    resolver.Rule
	settled  map[stateID]*position      // by the state that each began in
	bundles  map[*catalog.Bundle]uint64 // their numbers in a stateID
	doubts   map[catalog.ID]bool        // failed catalogs that could alter anything that was tried
	retired  map[*catalog.Bundle]*catalog.Bundle
	ways     map[spot]map[string]bool // by a spot with no channel
}

// stateID is equal for two states of a group only if they behave alike.
type stateID string

func newSimulator(releases []release, fails resolver.Rule) *simulator {
	return &simulator{
		releases: releases, fails: fails, settled: map[stateID]*position{}, doubts: map[catalog.ID]bool{},
		bundles: map[*catalog.Bundle]uint64{}, retired: map[*catalog.Bundle]*catalog.Bundle{}, ways: map[spot]map[string]bool{},
	}
}

func (s *simulator) lastVersion() int { return len(s.releases) - 1 }

// waysFrom names the channels that have a way for a subscription's bundle, on this version or a later one.
func (s *simulator) waysFrom(version int, sub resolver.Subscription, installed *catalog.Bundle) map[string]bool {
	at := spot{catalog: sub.Catalog, pkg: sub.Package, version: version, bundle: installed}
	if s.ways[at] != nil {
		return s.ways[at]
	}
	ways := map[string]bool{}
	if version < s.lastVersion() {
		ways = maps.Clone(s.waysFrom(version+1, sub, installed))
	}
	for _, c := range s.releases[version].channelsOf(sub) {
		if hasWay(c, installed) {
			ways[c.Name()] = true
		}
	}
	s.ways[at] = ways
	return ways
}

func (s *simulator) identify(version int, request resolver.Request) stateID {
	id := binary.AppendUvarint(make([]byte, 0, 128), uint64(version))
	for _, sub := range request.Subscriptions {
		for _, field := range [...]string{sub.Name, sub.Channel, sub.InstalledCSV} {
			id = append(binary.AppendUvarint(id, uint64(len(field))+1), field...)
		}
		id = strconv.AppendBool(binary.AppendVarint(id, sub.Created.Unix()), sub.Err != nil)
	}
	numbers := make([]uint64, 1, 16) // the first marks the end of the subscriptions
	for _, in := range request.Installed {
		if s.bundles[in.Bundle] == 0 {
			s.bundles[in.Bundle] = uint64(len(s.bundles) + 1)
		}
		numbers = append(numbers, s.bundles[in.Bundle])
	}
	slices.Sort(numbers)
	for _, number := range numbers {
		id = binary.AppendUvarint(id, number)
	}
	return stateID(id)
}

// settle runs upgrades on a version until nothing changes.
func (s *simulator) settle(ctx context.Context, version int, request resolver.Request) (*position, error) {
	id := s.identify(version, request)
	if known := s.settled[id]; known != nil {
		return known, ctx.Err()
	}
	request.Catalogs, request.Budget = s.releases[version].catalogs, resolver.NoLimit // ctx carries the budget
	p := &position{id: id, version: version, request: request, start: request}
	seen := map[stateID]bool{}
	owners := map[string]string{} // of the subscriptions that these steps create
	for {
		result, err := resolver.Resolve(ctx, p.request)
		if err != nil {
			return nil, err
		}
		p.result = result
		s.noteDoubts(result)
		if len(result.Changes) == 0 || seen[p.id] {
			break
		}
		seen[p.id] = true
		p.steps = append(p.steps, attribute(result, owners))
		p.request = p.request.After(result)
		p.id = s.identify(version, p.request)
	}
	if slices.ContainsFunc(p.result.Subscriptions, func(v resolver.Verdict) bool { return v.Adopted }) {
		p.request = p.request.After(p.result)
	}
	p.faults = s.faultsOf(p, attribute(p.result, owners))
	s.settled[id] = p
	return p, nil
}

func (s *simulator) noteDoubts(result *resolver.Result) {
	note := func(ids []catalog.ID) {
		for _, id := range ids {
			s.doubts[id] = true
		}
	}
	for _, v := range result.Subscriptions {
		note(v.Provisional)
	}
	for _, change := range result.Changes {
		note(change.Provisional)
	}
}

// attribute finds the owner of each change, and records those of new subscriptions.
func attribute(result *resolver.Result, owners map[string]string) []ownedChange {
	step := make([]ownedChange, len(result.Changes))
	for i, change := range result.Changes {
		owner := ""
		if len(change.Subscriptions) > 0 {
			owner = change.Subscriptions[0]
		} else if by := slices.IndexFunc(step[:i], func(c ownedChange) bool { return c.Bundle == change.RequiredBy }); by >= 0 {
			owner = step[by].owner
		} else if by := slices.IndexFunc(result.Subscriptions, func(v resolver.Verdict) bool { return v.Bundle == change.RequiredBy }); by >= 0 {
			owner = result.Subscriptions[by].Subscription
		}
		if earlier, generated := owners[owner]; generated {
			owner = earlier
		}
		if change.NewSubscription != "" {
			owners[change.NewSubscription] = owner
		}
		step[i] = ownedChange{change, owner}
	}
	return step
}

// faultsOf lists the steps that would fail or never end, and the subscriptions whose steps are unknown.
func (s *simulator) faultsOf(p *position, endless []ownedChange) (faults []Obstacle) {
	r := s.releases[p.version]
	add := func(subscription string, reason resolver.Reason, message string) {
		faults = append(faults, Obstacle{Subscription: subscription, Version: r.name, Reason: reason, Message: text.Plain(message)})
	}
	for _, step := range p.steps {
		for _, change := range step {
			if err := s.failure(r, change.Bundle); err != nil {
				add(change.owner, ReasonStepFails, fmt.Sprintf("%s would be installed on %s, and fail: %v", text.Bundle(change.Bundle), r.name, err))
			}
		}
	}
	for _, change := range endless {
		add(change.owner, ReasonEndlessUpgrades, fmt.Sprintf("upgrades on %s go round in a circle, through %s", r.name, text.Bundle(change.Bundle)))
	}
	for _, v := range p.result.Subscriptions {
		if v.Reason == resolver.ReasonCatalogUnavailable || v.Reason == resolver.ReasonAwaitingCatalog {
			faults = append(faults, wordVerdict(r, p.subscription(v.Subscription), v))
		}
	}
	return faults
}

func (s *simulator) failure(r release, b *catalog.Bundle) error {
	if err := r.runs(b); err != nil || s.fails == nil {
		return err
	}
	return s.fails(b)
}

// blockers lists the installed bundles that keep the cluster off its next version.
func (s *simulator) blockers(p *position) (blockers []Obstacle) {
	next := s.releases[p.version+1]
	for _, b := range p.result.Kept {
		if next.admits(b) == nil {
			continue
		}
		blocker := Obstacle{Version: next.name, Reason: ReasonBlocksClusterUpgrade, Message: wordBlock(b, next)}
		if i := slices.IndexFunc(p.result.Subscriptions, func(v resolver.Verdict) bool { return v.Bundle == b }); i >= 0 {
			blocker.Subscription = p.result.Subscriptions[i].Subscription
		}
		blockers = append(blockers, blocker)
	}
	return blockers
}
