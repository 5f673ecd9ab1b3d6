package route

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/internal/simulate"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
)

// simulator works out what follows each action on one group of entangled operators.
type simulator struct {
	releases []release
	fails    resolver.Rule
	minimal  bool
	avoid    []string
	pinned   []string
	budget   *simulate.Budget
	// onUnstable names the subscriptions that start on an unstable channel.
	onUnstable map[string]bool

	settled map[stateID]*position      // by the state that each began in
	bundles map[*catalog.Bundle]uint64 // their numbers in a stateID
	doubts  map[catalog.ID]bool        // failed catalogs that could alter anything that was tried
	retired map[*catalog.Bundle]*catalog.Bundle
	ways    map[spot]map[string]bool // by a spot with no channel
}

// stateID is equal for two states of a group only if they behave alike.
type stateID string

var errUndecided = errors.New("the budget ran out")

func newSimulator(namespace Namespace, group resolver.Request, releases []release) *simulator {
	s := &simulator{
		releases: releases, fails: namespace.Fails, minimal: namespace.Minimal, avoid: group.AvoidChannels, pinned: namespace.Pinned,
		onUnstable: map[string]bool{}, settled: map[stateID]*position{}, doubts: map[catalog.ID]bool{},
		bundles: map[*catalog.Bundle]uint64{}, retired: map[*catalog.Bundle]*catalog.Bundle{}, ways: map[spot]map[string]bool{},
	}
	for _, sub := range group.Subscriptions {
		p := releases[0].packageOf(sub)
		s.onUnstable[sub.Name] = p != nil && p.Unstable(sub.Channel)
	}
	return s
}

// automatic returns a simulator in which upgrades need no approval.
func (s *simulator) automatic() *simulator {
	if !s.minimal {
		return s
	}
	other := *s
	other.minimal, other.settled = false, map[stateID]*position{}
	return &other
}

func (s *simulator) avoids(c *catalog.Channel) bool { return c.Matches(s.avoid) }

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

// settle returns where a state comes to rest on a version: at the end of its upgrades or, on a minimal route, where it is.
func (s *simulator) settle(ctx context.Context, version int, request resolver.Request) (*position, error) {
	id := s.identify(version, request)
	if known := s.settled[id]; known != nil {
		return known, ctx.Err()
	}
	way, err := s.follow(ctx, version, request)
	if err != nil {
		return nil, err
	}
	r := s.releases[version]
	owners := map[string]string{} // of the subscriptions that these steps create
	steps := make([][]ownedChange, len(way.Steps))
	for i, step := range way.Steps {
		steps[i] = attribute(step.Answer, owners)
	}
	p, endless := s.positionAt(version, way.End), endlessFaults(r, attribute(way.End.Answer, owners))
	if !s.minimal {
		p.start, p.steps = way.First().State, steps
		p.faults = slices.Concat(s.stepFaults(r, slices.Concat(steps...)), endless, p.faults)
		s.settled[id] = p
		return p, nil
	}
	p.ahead = endless
	for i, step := range slices.Backward(way.Steps) {
		next := p
		p = s.positionAt(version, step)
		p.final, p.approval = next.final, &approval{steps[i], s.stepFaults(r, steps[i]), next}
		p.ahead = slices.Concat(p.approval.faults, next.ahead)
		if s.settled[next.id] == nil && !way.Loops {
			s.settled[next.id] = next
		}
	}
	s.settled[id] = p
	return p, nil
}

// follow runs the simulation, and notes the catalogs on which its answers may yet depend.
func (s *simulator) follow(ctx context.Context, version int, request resolver.Request) (upgrades.Way, error) {
	request.Catalogs = s.releases[version].catalogs
	way, err := upgrades.Follow(ctx, request, upgrades.Options{Budget: s.budget, Fetch: true})
	if err != nil {
		return way, err
	}
	for _, failure := range way.Undescribed {
		s.doubts[failure.Catalog] = true
	}
	for _, step := range append(slices.Clip(way.Steps), way.End) {
		if upgrades.Undecided(step.Answer) {
			return way, errUndecided
		}
		s.noteDoubts(step)
		for i, v := range step.Answer.Subscriptions {
			if v.Outcome == resolver.OutcomeHeld && v.Reason == resolver.ReasonOutOfRange && slices.Contains(s.pinned, v.Subscription) {
				step.Answer.Subscriptions[i].Outcome, step.Answer.Subscriptions[i].Reason = resolver.OutcomeUpToDate, ""
			}
		}
	}
	return way, nil
}

// positionAt returns the position of a group that does not take the step.
func (s *simulator) positionAt(version int, step upgrades.Step) *position {
	p := &position{version: version, start: step.State, request: step.State, result: step.Answer, final: step.Answer}
	if len(p.result.Changes) == 0 && slices.ContainsFunc(p.result.Subscriptions, func(v resolver.Verdict) bool { return v.Adopted }) {
		p.request = p.request.After(p.result)
	}
	p.id = s.identify(version, p.request)
	for _, v := range p.result.Subscriptions {
		if v.Reason == resolver.ReasonCatalogUnavailable || v.Reason == resolver.ReasonAwaitingCatalog {
			p.faults = append(p.faults, wordVerdict(s.releases[version], p.subscription(v.Subscription), v))
		}
	}
	return p
}

func (s *simulator) noteDoubts(step upgrades.Step) {
	note := func(ids []catalog.ID) {
		for _, id := range ids {
			s.doubts[id] = true
		}
	}
	for _, v := range step.Answer.Subscriptions {
		note(v.Provisional)
	}
	for _, change := range step.Answer.Changes {
		note(change.Provisional)
		if _, described := change.Bundle.InstallModes(); !described && upgrades.View(step.State.Catalogs, change.Catalog).Stale {
			s.doubts[change.Catalog] = true
		}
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

// stepFaults lists the changes that would fail.
func (s *simulator) stepFaults(r release, changes []ownedChange) (faults []finding.Finding) {
	for _, change := range changes {
		if err := s.failure(r, change.Bundle); err != nil {
			faults = append(faults, wouldFail(r, change.owner, change.Bundle, err))
		}
	}
	return faults
}

// endlessFaults lists the changes that are left when a way has gone round in a circle.
func endlessFaults(r release, changes []ownedChange) (faults []finding.Finding) {
	for _, change := range changes {
		message := fmt.Sprintf("upgrades on %s go round in a circle, through %s", r.name, text.Bundle(change.Bundle))
		faults = append(faults, about(change.Bundle, obstacle(r, change.owner, finding.EndlessUpgrades, message)))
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
func (s *simulator) blockers(p *position) (blockers []finding.Finding) {
	next, installed := s.releases[p.version+1], slices.Clip(p.result.Kept)
	for _, change := range p.result.Changes {
		if change.Replaces != nil { // it stays until the change is approved
			installed = append(installed, change.Replaces)
		}
	}
	for _, b := range installed {
		if next.admits(b) == nil {
			continue
		}
		subscription := ""
		if i := slices.IndexFunc(p.result.Subscriptions, func(v resolver.Verdict) bool { return v.Installed == b }); i >= 0 {
			subscription = p.result.Subscriptions[i].Subscription
		}
		blockers = append(blockers, blocks(b, subscription, next))
	}
	return blockers
}
