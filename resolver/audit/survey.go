package audit

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// world is the catalog that users are put to, with all that bears on them.
type world struct {
	audited    *catalog.Snapshot
	older      *catalog.Snapshot // has users too; empty if there is none
	background []*catalog.Snapshot
	budget     time.Duration
	satOnly    bool
}

var auditedID = catalog.ID{Namespace: "audited", Name: "catalog"}

func (w world) emptyNamespace() resolver.Request {
	views := []catalog.View{{ID: auditedID, Snapshot: w.audited}}
	for i, snapshot := range w.background {
		id := catalog.ID{Namespace: "background", Name: strconv.Itoa(i + 1)}
		views = append(views, catalog.View{ID: id, Priority: -1 - i, Snapshot: snapshot})
	}
	return resolver.Request{Catalogs: views, SATOnly: w.satOnly}
}

// user is a bundle installed, alone, with a subscription on a channel.
type user struct {
	channel string
	bundle  *catalog.Bundle
	listed  bool // by the audited catalog, and not only by the older one
}

// victim identifies what a user suffers, across catalogs.
type victim struct {
	code            Code
	channel, bundle string
}

// harm is one thing that goes wrong for one user.
type harm struct {
	victim
	atHead  bool     // for CodeUninstallable
	refusal *refusal // for that and CodeStranded
	loss    *loss    // for the other codes
}

// survey is what happens to all the users of one package.
type survey struct {
	users, unknownModes int
	harms               []harm
	suffered            map[victim]bool
}

func (s *survey) add(h harm) {
	if (h.refusal != nil || h.loss != nil) && !s.suffered[h.victim] {
		s.harms, s.suffered[h.victim] = append(s.harms, h), true
	}
}

func (w world) survey(ctx context.Context, pkg string, allowance *allowance) (*survey, error) {
	s := &survey{suffered: map[victim]bool{}}
	f := follower{audited: w.audited, empty: w.emptyNamespace(), pkg: pkg, allowance: allowance, states: map[stateKey]*state{}, installs: map[user]move{}}
	for _, u := range w.users(pkg) {
		way, err := f.follow(ctx, u)
		if err != nil {
			return nil, err
		}
		as := func(code Code) victim { return victim{code, u.channel, u.bundle.Name()} }
		s.add(harm{victim: as(CodeStranded), refusal: way.stranded})
		s.add(harm{victim: as(CodeDropsInstallMode), loss: way.lostModes})
		s.add(harm{victim: as(CodeDropsAPIVersion), loss: way.lostAPIs})
		s.users++
		if way.unknownModes {
			s.unknownModes++
		}
		if !u.listed {
			continue
		}
		fresh, err := f.install(ctx, u)
		if err != nil {
			return nil, err
		}
		s.add(harm{victim: as(CodeUninstallable), refusal: fresh.refusal, atHead: w.channel(pkg, u.channel).Head() == u.bundle})
	}
	slices.SortStableFunc(s.harms, func(a, b harm) int { return slices.Index(harmCodes, a.code) - slices.Index(harmCodes, b.code) })
	return s, nil
}

var harmCodes = []Code{CodeStranded, CodeUninstallable, CodeDropsInstallMode, CodeDropsAPIVersion}

// users lists those of the audited catalog, and then those of the older one. A
// bundle that was rewritten is installed in both its forms, so it counts twice.
func (w world) users(pkg string) (users []user) {
	for _, c := range validChannels(w.audited, pkg) {
		for _, b := range members(w.audited.Package(pkg), c) {
			users = append(users, user{channel: c.Name(), bundle: b, listed: true})
		}
	}
	for _, c := range validChannels(w.older, pkg) {
		now := w.channel(pkg, c.Name())
		for _, b := range members(w.older.Package(pkg), c) {
			if now == nil || now.Err() != nil || now.Bundle(b.Name()) == nil || !sameProperties(b, now.Bundle(b.Name())) {
				users = append(users, user{channel: c.Name(), bundle: b})
			}
		}
	}
	return users
}

// channel returns that of the audited catalog, or nil.
func (w world) channel(pkg, name string) *catalog.Channel { return channelIn(w.audited, pkg, name) }

func channelIn(s *catalog.Snapshot, pkg, name string) *catalog.Channel {
	if s.Package(pkg) == nil {
		return nil
	}
	return s.Package(pkg).Channel(name)
}

func validChannels(s *catalog.Snapshot, pkg string) []*catalog.Channel {
	if s.Package(pkg) == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Package(pkg).Channels()), func(c *catalog.Channel) bool { return c.Err() != nil })
}

// members returns the bundles of a channel's entries, less one with no name, which nobody can have.
func members(p *catalog.Package, c *catalog.Channel) (bundles []*catalog.Bundle) {
	for _, entry := range c.Entries() {
		if entry.Name != "" {
			bundles = append(bundles, p.Bundle(entry.Name))
		}
	}
	return bundles
}
