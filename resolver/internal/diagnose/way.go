package diagnose

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
)

// wayBack finds the switches that take s out of a dead end and back to its own
// channel. It uses unstable channels only if stable ones have no such way.
func wayBack(ctx context.Context, setting *intake.Setting, s *intake.Subscription) []cause.Leg {
	stable, unstable := s.Alternatives(setting)
	if way := wayThrough(ctx, s, stable); way != nil || unstable == nil {
		return way
	}
	return wayThrough(ctx, s, slices.Concat(stable, unstable))
}

// wayThrough finds the fewest switches among some channels. It follows each for
// as long as that upgrades s, and leaves the last one midway only if it must.
func wayThrough(ctx context.Context, s *intake.Subscription, channels []*catalog.Channel) (midway []cause.Leg) {
	type state struct {
		bundle *catalog.Bundle
		legs   []cause.Leg
	}
	home, seen := s.Channels[0], map[string]bool{s.Install.Bundle.Name(): true}
	leadsHome := leadsToHead(home)
	for queue := []state{{bundle: s.Install.Bundle}}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		for _, c := range channels {
			upgrades := follow(c, queue[0].bundle)
			if upgrades == nil {
				continue
			}
			legs, end := append(slices.Clip(queue[0].legs), cause.Leg{At: queue[0].bundle, Channel: c}), upgrades[len(upgrades)-1]
			if leadsHome(end) {
				return append(legs, cause.Leg{At: end, Channel: home})
			}
			if i := slices.IndexFunc(upgrades, leadsHome); i >= 0 && midway == nil {
				midway = append(slices.Clip(legs), cause.Leg{At: upgrades[i], Channel: home, Midway: true})
			}
			if !seen[end.Name()] {
				seen[end.Name()], queue = true, append(queue, state{end, legs})
			}
		}
	}
	return midway
}

// follow returns the upgrades that a channel makes from b, in turn.
func follow(c *catalog.Channel, b *catalog.Bundle) (upgrades []*catalog.Bundle) {
	for b = c.BestSuccessor(b); b != nil; b = c.BestSuccessor(b) {
		upgrades = append(upgrades, b)
	}
	return upgrades
}

// leadsToHead returns a test of whether c's upgrades take a bundle to its head.
func leadsToHead(c *catalog.Channel) func(*catalog.Bundle) bool {
	leads := map[*catalog.Bundle]bool{}
	test := func(b *catalog.Bundle) bool { return b == c.Head() || leads[c.BestSuccessor(b)] }
	for _, b := range c.Order() { // a successor is always earlier
		leads[b] = test(b)
	}
	return test
}
