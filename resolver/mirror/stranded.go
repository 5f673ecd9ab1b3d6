package mirror

import (
	"context"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/group"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
)

// stranding is a subject that fares worse on what oc-mirror would leave.
type stranding struct {
	difference
	content imageset.Content
}

// strandingKey tells apart a subject's strandings on different versions.
type strandingKey struct {
	subject finding.Subject
	version string
}

func (s stranding) key() strandingKey { return strandingKey{s.subject, s.user.version} }

// mend returns the findings of the configuration as it is, and edits it.
func (r *review) mend(ctx context.Context) ([]finding.Finding, error) {
	before, err := r.strandings(ctx)
	if err != nil {
		return nil, err
	}
	findings, err := r.config.Mend(ctx, r.budget)
	if err != nil {
		return nil, err
	}
	kept, left, err := r.free(ctx)
	if err != nil {
		return nil, err
	}
	var edits []imageset.Edit
	if len(before) > 0 {
		edits = r.config.Edits()
	}
	for _, s := range before {
		needed := kept[s.key()]
		if needed == nil {
			needed = s.user.full.usesOf(s.subject)
		}
		f := s.finding(needed)
		if !slices.ContainsFunc(left, func(other stranding) bool { return other.key() == s.key() }) {
			imageset.Advise(&f, slices.DeleteFunc(slices.Clone(edits), func(e imageset.Edit) bool {
				return !slices.ContainsFunc(needed, func(u use) bool { return r.config.Concerns(e, u.view, u.bundle.Package()) })
			}))
		}
		findings = append(findings, f)
	}
	return append(findings, r.blocked()...), nil
}

// strandings follows every user on what each generation of oc-mirror would leave. Other steps
// are as good as the full catalog's if they end as well, except on a route or in a new file.
func (r *review) strandings(ctx context.Context) (all []stranding, err error) {
	told := map[strandingKey]bool{}
	for _, content := range r.config.Contents() {
		for i := range r.set.users {
			u := &r.set.users[i]
			differences, err := u.differences(ctx, content.Of)
			if err != nil {
				return nil, err
			}
			// A subject that is stuck holds back the steps of others, which then tell nothing.
			exact := r.isExact(u) && len(differences) > 0 && differences[0].end == nil
			for _, d := range differences {
				if s := (stranding{d, content}); !told[s.key()] && (exact || d.end != nil) {
					all, told[s.key()] = append(all, s), true
				}
			}
		}
	}
	return all, nil
}

func (r *review) isExact(u *user) bool { return u.version != "" || r.config.File() == "" }

// free widens the configuration until nobody is stranded, by ever larger steps. It returns what it kept for whom, and who is left.
func (r *review) free(ctx context.Context) (kept map[strandingKey][]use, left []stranding, err error) {
	kept = map[strandingKey][]use{}
	var ceiling *imageset.Content
	ownWay := func(s stranding) ([]use, error) {
		if !r.isExact(s.user) {
			if ceiling == nil {
				ceiling = new(r.config.Ceiling())
			}
			w, err := s.user.follow(ctx, ceiling.Of)
			if err != nil || !slices.ContainsFunc(w.worseEnds(s.user.full), func(e end) bool { return e.subject == s.subject }) {
				return w.usesOf(s.subject), err
			}
		}
		return s.user.full.usesOf(s.subject), nil
	}
	fullWay := func(s stranding) ([]use, error) { return s.user.full.usesOf(s.subject), nil }
	withNeighbours := func(s stranding) ([]use, error) { return s.user.full.uses(), nil }
	for _, wanted := range []func(stranding) ([]use, error){ownWay, fullWay, withNeighbours, withDefaults, nil} {
		if left, err = r.strandings(ctx); err != nil || len(left) == 0 || wanted == nil {
			break
		}
		for _, s := range left {
			uses, err := wanted(s)
			if err != nil {
				return nil, nil, err
			}
			uses = slices.DeleteFunc(uses, func(u use) bool { return r.config.ImageOf(u.view) == "" })
			kept[s.key()] = append(kept[s.key()], uses...)
			r.keep(uses)
		}
		if _, err = r.config.Mend(ctx, r.budget); err != nil {
			break
		}
	}
	return kept, left, err
}

// withDefaults returns the heads of the default channels, whose loss can change which provider of an API comes first.
func withDefaults(s stranding) (heads []use, _ error) {
	for _, u := range s.user.full.uses() {
		if p := u.view.Snapshot.Package(u.bundle.Package()); p != nil && p.DefaultChannel() != nil && p.DefaultChannel().Head() != nil {
			heads = append(heads, use{subject: u.subject, view: u.view, channel: p.DefaultChannel(), bundle: p.DefaultChannel().Head()})
		}
	}
	return heads, nil
}

// usesOf returns a subject's own uses, and those of the dependencies that they bring in.
func (w way) usesOf(subject finding.Subject) []use {
	subjects, uses := map[finding.Subject]bool{subject: true}, w.uses()
	for size := 0; size < len(subjects); {
		size = len(subjects)
		for _, u := range uses {
			if u.requiredBy != nil && slices.ContainsFunc(uses, func(by use) bool { return by.bundle == u.requiredBy && subjects[by.subject] }) {
				subjects[u.subject] = true
			}
		}
	}
	return slices.DeleteFunc(uses, func(u use) bool { return !subjects[u.subject] })
}

// keep asks for each channel's bundles at once and, if no range has them all, for each that one can have.
func (r *review) keep(uses []use) {
	type channel struct {
		catalog   *catalog.Snapshot
		id        catalog.ID
		pkg, name string
	}
	uses = slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return u.channel == nil })
	for _, same := range group.By(uses, func(u use) channel { return channel{u.view.Snapshot, u.view.ID, u.bundle.Package(), u.channel.Name()} }) {
		keep := func(bundles ...string) bool {
			return r.config.Keep(*r.source(same[0].view), same[0].bundle.Package(), same[0].channel.Name(), bundles...)
		}
		if names := slice.Map(same, func(u use) string { return u.bundle.Name() }); !keep(names...) {
			for _, name := range names {
				keep(name)
			}
		}
	}
}

// finding names what is left out of the bundles that the subject needs.
func (s stranding) finding(needed []use) finding.Finding {
	f := finding.Finding{
		Code: finding.NotMirrored, Severity: resolver.SeverityError, Subject: s.subject, Version: s.user.version,
		Cause: finding.Reference{Kind: imageset.Kind}, Next: withoutOCMirror,
	}
	var lacking []string
	for _, u := range needed {
		var words string
		switch p := s.content.Of(u.view).Package(u.bundle.Package()); {
		case p == nil:
			words = "package " + u.bundle.Package()
		case u.channel != nil && p.Channel(u.channel.Name()) == nil:
			words = "channel " + u.channel.Name() + " of " + p.Name()
		case u.channel == nil || p.Channel(u.channel.Name()).Bundle(u.bundle.Name()) == nil:
			words = text.Bundle(u.bundle)
		default:
			continue
		}
		if !slices.Contains(f.Bundles, u.bundle.Name()) {
			f.Bundles = append(f.Bundles, u.bundle.Name())
		}
		if !slices.Contains(lacking, words) {
			lacking = append(lacking, words)
		}
	}
	f.Message = "on the mirror it " + s.words
	switch {
	case s.undecided():
		f.Code, f.Next, f.Action.Supply = finding.Code(resolver.ReasonUndecided), "allow more time", finding.InputBudget
	case len(lacking) == 0:
	case s.end == nil:
		f.Message += ": " + s.content.By + " would leave out " + text.List(lacking, "and", 4)
	case s.end.installed == "":
		f.Message = "it could not be installed from the mirror: " + s.content.By + " would leave out " + text.List(lacking, "and", 4)
	default:
		f.Message = "it would be stuck on " + s.end.installed + ": " + s.content.By + " would leave out " + text.List(lacking, "and", 4)
	}
	if f.Message = text.Plain(f.Message); s.end != nil {
		f.Reason = s.end.reason
	}
	return f
}
