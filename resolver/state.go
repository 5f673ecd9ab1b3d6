package resolver

import (
	"slices"
	"time"

	"github.com/bulkhead/bulkhead/resolver/internal/parts"
)

// state is what a resolution changes in a request.
type state struct {
	subscriptions []Subscription
	installed     []Installed
}

func (r *Request) state() state { return state{r.Subscriptions, r.Installed} }

// After returns the request as it would be once its result's changes are
// installed, and each dependency has its subscription.
func (r Request) After(result *Result) Request {
	s := r.state().after(result)
	r.Subscriptions, r.Installed = s.subscriptions, s.installed
	return r
}

func (s state) latest() (latest time.Time) {
	for i := range s.subscriptions {
		if s.subscriptions[i].Created.After(latest) {
			latest = s.subscriptions[i].Created
		}
	}
	return latest
}

// after applies a result. Proposals are created after every other subscription, and dependencies' subscriptions after them.
func (s state) after(result *Result) state {
	subscriptions, latest := slices.Clone(s.subscriptions), s.latest()
	var leaving []string
	for i := range subscriptions {
		subscription := &subscriptions[i]
		if subscription.Created.IsZero() {
			subscription.Created = latest.Add(time.Second)
		}
		verdict, _ := result.Verdict(subscription.Name)
		if verdict.Bundle != nil {
			subscription.CurrentCSV, subscription.InstalledCSV = verdict.Bundle.Name(), verdict.Bundle.Name()
		}
		if verdict.Outcome == OutcomeUpgrade {
			leaving = append(leaving, verdict.Installed.Name())
		}
	}
	for _, change := range result.Changes {
		leaving = append(leaving, change.Bundle.Name())
	}
	installed, added := uninstall(s.installed, leaving...), map[string]int{}
	for _, change := range result.Changes {
		name := change.Bundle.Name()
		if i, twice := added[name]; twice { // two packages may have a bundle of one name
			installed[i].Bundle = change.Bundle
		} else {
			added[name], installed = len(installed), append(installed, Installed{Bundle: change.Bundle})
		}
		if change.NewSubscription != "" {
			subscriptions = append(subscriptions, Subscription{
				Name: change.NewSubscription, Created: latest.Add(2 * time.Second),
				Catalog: change.Catalog, Package: change.Bundle.Package(), Channel: change.Channel.Name(),
				StartingCSV: name, CurrentCSV: name, InstalledCSV: name,
			})
		}
	}
	return state{subscriptions, installed}
}

// uninstall returns a copy without the named CSVs, or those that they were
// replacing, up to any circle of replaces.
func uninstall(installed []Installed, names ...string) []Installed {
	replaces := make(map[string]string, len(installed))
	for _, in := range installed {
		replaces[in.Bundle.Name()] = in.Replaces
	}
	gone := map[string]bool{}
	for _, name := range names {
		chain := []string{name}
		for old := replaces[name]; old != "" && !gone[old]; old = replaces[old] {
			if circle := slices.Index(chain, old); circle >= 0 {
				chain = chain[:max(circle, 1)]
				break
			}
			chain = append(chain, old)
		}
		for _, csv := range chain {
			gone[csv] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(installed), func(in Installed) bool { return gone[in.Bundle.Name()] })
}

// of returns what belongs to some parts of a resolution of s.
func (s state) of(some []*parts.Part) (selected state) {
	seen := map[int]bool{}
	for _, part := range some {
		for _, subscription := range part.Subscriptions {
			selected.subscriptions = append(selected.subscriptions, s.subscriptions[subscription.Index])
		}
		for _, in := range part.Installs {
			for _, csv := range append(in.Superseded(), in) {
				if !seen[csv.Index] {
					seen[csv.Index], selected.installed = true, append(selected.installed, s.installed[csv.Index])
				}
			}
		}
	}
	return selected
}

// isLarge reports whether resolving only some of it again repays finding its parts.
func (s state) isLarge() bool { return len(s.subscriptions)+len(s.installed) > 16 }
