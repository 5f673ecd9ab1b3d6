package mirror_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/trains"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// declare returns a package's objects. Its channel "stable" has the entries, in YAML; its bundles are NAME.vN, at N.0.0.
func declare(name, entries string, bundles int, properties string) string {
	objects := fmt.Appendf(nil, "---\n{schema: olm.package, name: %s, defaultChannel: stable}\n---\n{schema: olm.channel, package: %[1]s, name: stable, entries: [%s]}\n", name, entries)
	for n := 1; n <= bundles; n++ {
		objects = fmt.Appendf(objects, "---\n{schema: olm.bundle, package: %s, name: %[1]s.v%d, image: 'registry.example/%[1]s:%[2]d', "+
			"properties: [{type: olm.package, value: {packageName: %[1]s, version: %[2]d.0.0}}, %s]}\n", name, n, properties)
	}
	return string(objects)
}

const ladder = "{name: a.v1}, {name: a.v2, replaces: a.v1}, {name: a.v3, replaces: a.v2}, "

// fixture is a catalog, and a namespace for each subscription.
type fixture struct {
	sources  originals
	requests []resolver.Request
}

func newFixture(t *testing.T, content string, subscriptions ...resolver.Subscription) fixture {
	t.Helper()
	snapshot := read(t, []byte(content))
	f := fixture{sources: originals{snapshot: {content: []byte(content)}}}
	for i, s := range subscriptions {
		s.Name, s.Catalog = s.Package, trains.ID()
		request := resolver.Request{Namespace: fmt.Sprint("team", i), Catalogs: []catalog.View{{ID: s.Catalog, Snapshot: snapshot}}, Subscriptions: []resolver.Subscription{s}}
		if s.InstalledCSV != "" {
			request.Installed = []resolver.Installed{{Bundle: snapshot.Package(s.Package).Bundle(s.InstalledCSV)}}
		}
		f.requests = append(f.requests, request)
	}
	return f
}

func (f fixture) plan(t *testing.T) *mirror.Set {
	t.Helper()
	set, err := mirror.Plan(t.Context(), f.requests...)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func names(bundles []mirror.Bundle) (names []string) {
	for _, b := range bundles {
		names = append(names, b.Bundle.Name())
	}
	return names
}

func TestWhatAPrunedCatalogKeepsBesideTheSteps(t *testing.T) {
	const needsKind, providesKind = "{type: olm.gvk.required, value: {group: g, version: v1, kind: K}}", "{type: olm.gvk, value: {group: g, version: v1, kind: K}}"
	for name, c := range map[string]struct {
		content          string
		subscriptions    []resolver.Subscription
		adopt            bool
		bundles, between string
	}{
		"nothing, where a skipRange can become a replaces": {
			content:       declare("a", ladder+"{name: a.v4, replaces: a.v3, skipRange: '>=2.0.0 <4.0.0'}", 4, ""),
			subscriptions: []resolver.Subscription{{Package: "a", InstalledCSV: "a.v1"}},
			bundles:       "a.v2 a.v4",
		},
		"the way up from a version that is pinned": {
			content:       declare("a", ladder+"{name: a.v4, replaces: a.v3}", 4, ""),
			subscriptions: []resolver.Subscription{{Package: "a", VersionRange: "1.0.0"}, {Package: "a"}},
			bundles:       "a.v1 a.v4", between: "a.v2 a.v3",
		},
		"the entry that skips a needed one": {
			content:       declare("a", "{name: a.v1}, {name: a.v2, skips: [a.v1]}, {name: a.v3, replaces: a.v2}", 3, ""),
			subscriptions: []resolver.Subscription{{Package: "a", InstalledCSV: "a.v1", VersionRange: "1.0.0"}},
			bundles:       "a.v1", between: "a.v2",
		},
		"an entry that only its place keeps from upgrading": {
			content:       declare("a", "{name: a.v2, skipRange: '<2.0.0'}, {name: a.v1, replaces: a.v2}", 2, ""),
			subscriptions: []resolver.Subscription{{Package: "a", VersionRange: "2.0.0"}},
			bundles:       "a.v2", between: "a.v1",
		},
		"the bundle by which a CSV is adopted": {
			content:       declare("a", ladder+"{name: a.v4, replaces: a.v3, skipRange: '<4.0.0'}", 4, ""),
			subscriptions: []resolver.Subscription{{Package: "a", InstalledCSV: "a.v1"}}, adopt: true,
			bundles: "a.v4", between: "a.v1",
		},
		"a default channel, whose loss would change the provider of an API": {
			content: declare("a", "{name: a.v2}", 2, providesKind) + "---\n{schema: olm.channel, package: a, name: beta, entries: [{name: a.v1}]}\n" +
				declare("b", "{name: b.v1}", 1, providesKind+", {type: olm.label, value: {label: l}}") +
				declare("c", "{name: c.v1}", 1, "{type: olm.constraint, value: {any: {constraints: ["+
					"{package: {packageName: a, versionRange: 1.0.0}}, {package: {packageName: b, versionRange: 1.0.0}}]}}}, "+needsKind),
			subscriptions: []resolver.Subscription{{Package: "a", Channel: "beta"}, {Package: "c"}},
			bundles:       "a.v1 b.v1 c.v1", between: "a.v2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.content, c.subscriptions...)
			if c.adopt {
				f.requests[0].Subscriptions[0].InstalledCSV = ""
			}
			set := f.plan(t)
			got := []string{strings.Join(names(set.Catalogs[0].Bundles), " "), strings.Join(names(set.Catalogs[0].Between), " ")}
			if diff := cmp.Diff([]string{c.bundles, c.between}, got); diff != "" {
				t.Errorf("bundles, and those between (-want +got):\n%s", diff)
			}
			if written, err := set.Write(t.Context(), t.TempDir(), f.sources.origin); err != nil || len(written[0].Rejected) > 0 {
				t.Errorf("%+v, with error %v", written, err)
			}
		})
	}
}

func TestImagesAreNeverAShorterList(t *testing.T) {
	for name, c := range map[string]struct {
		related []string
		err     error
		want    string
	}{
		"given on request": {related: []string{"registry.example/operand:1", "Not An Image"}, want: "Not An Image true, registry.example/a:1 false, registry.example/operand:1 false"},
		"never given":      {want: "catalog olm/main does not give the related images of a.v1: read it from its image or its files"},
		"failing":          {err: errors.New("refused"), want: "fetching related images from catalog olm/main: refused"},
	} {
		builder := catalog.Builder{Describe: func(context.Context, []*catalog.Bundle) ([]catalog.BundleSpec, error) {
			return []catalog.BundleSpec{{Package: "a", Name: "a.v1", RelatedImages: c.related}}, c.err
		}}
		builder.AddPackage(catalog.PackageSpec{Name: "a", DefaultChannel: "stable"})
		builder.AddChannel(catalog.ChannelSpec{Package: "a", Name: "stable", Entries: []catalog.EntrySpec{{Name: "a.v1"}}})
		builder.AddBundle(catalog.BundleSpec{Package: "a", Name: "a.v1", Version: "1.0.0", Image: "registry.example/a:1"})
		f := newFixture(t, "", resolver.Subscription{Package: "a"})
		f.requests[0].Catalogs[0].Snapshot = builder.Build()
		images, err := mirror.Images(t.Context(), f.plan(t).Catalogs[0].Bundles)
		var got []string
		for _, image := range images {
			got = append(got, fmt.Sprint(image.Reference, " ", image.Malformed))
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestLacking(t *testing.T) {
	pinned := func(content, digit string) string {
		return strings.ReplaceAll(content, "registry.example/a:3", "registry.example/a@sha256:"+strings.Repeat(digit, 64))
	}
	full := pinned(declare("a", ladder, 3, ""), "1")
	needed := newFixture(t, full, resolver.Subscription{Package: "a", InstalledCSV: "a.v1"}).plan(t).Catalogs[0].Bundles
	for name, c := range map[string]struct {
		have string
		want []string
	}{
		"nothing":              {full, nil},
		"in another registry":  {strings.ReplaceAll(full, "registry.example", "mirror.example"), nil},
		"the package":          {"", []string{"a.v2", "a.v3"}},
		"a hop":                {strings.Replace(full, "{name: a.v2, replaces: a.v1},", "", 1), []string{"a.v2"}},
		"a listed bundle":      {declare("a", ladder, 2, ""), []string{"a.v3"}},
		"the channel":          {strings.ReplaceAll(full, "stable", "fast"), []string{"a.v2", "a.v3"}},
		"a bundle built again": {pinned(declare("a", ladder, 3, ""), "2"), []string{"a.v3"}},
	} {
		if got := names(mirror.Lacking(needed, read(t, []byte(c.have)))); !slices.Equal(got, c.want) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

// contents maps all that is under a folder to its content.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		found[strings.TrimPrefix(path, dir)] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestWriteReplacesItsOwnFolder(t *testing.T) {
	content := declare("a", ladder, 3, "") + declare("b", "{name: b.v1}", 1, "")
	again, fresh := t.TempDir(), t.TempDir()
	for _, run := range []struct{ dir, pkg string }{{again, "a"}, {again, "b"}, {fresh, "b"}} {
		f := newFixture(t, content, resolver.Subscription{Package: run.pkg})
		if _, err := f.plan(t).Write(t.Context(), run.dir, f.sources.origin); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(contents(t, fresh), contents(t, again)); diff != "" || contents(t, fresh)["/olm/main/b/catalog.json"] == "" {
		t.Errorf("(-fresh +written again):\n%s", diff)
	}
}

func TestWriteChangesNothingIfItFails(t *testing.T) {
	content := declare("a", ladder, 3, "")
	put := func(path string) error {
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("mine"), 0o600))
	}
	for name, c := range map[string]struct {
		written bool
		spoil   func(folder string) error
		content string
		want    string
	}{
		"another's folder":      {spoil: func(folder string) error { return put(folder + "/catalog.yaml") }, want: "did not write"},
		"another's ignore file": {spoil: func(folder string) error { return put(folder + "/.indexignore") }, want: "did not write"},
		"a file":                {spoil: put, want: "is not a folder"},
		"an added file":         {written: true, spoil: func(folder string) error { return put(folder + "/a/notes") }, want: "changed since"},
		"an edited file":        {written: true, spoil: func(folder string) error { return put(folder + "/a/catalog.json") }, want: "changed since"},
		"a source that broke":   {written: true, content: content + "---\n{", want: "catalog olm/main"},
		"a source that moved":   {content: strings.ReplaceAll(content, "a:3", "a:33"), want: "a.v3 has changed"},
		"a source with a new requirement": {
			content: declare("a", ladder, 3, "{type: olm.label.required, value: {label: l}}"), want: "on the pruned catalog, team0/a would not be up to date",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root, f := t.TempDir(), newFixture(t, content, resolver.Subscription{Package: "a"})
			dir, set := filepath.Join(root, "not", "yet"), f.plan(t)
			var err error
			if c.written {
				_, err = set.Write(t.Context(), dir, f.sources.origin)
			}
			if c.spoil != nil {
				err = errors.Join(err, c.spoil(filepath.Join(dir, "olm", "main")))
			} else {
				f.sources[set.Catalogs[0].Snapshot] = original{content: []byte(c.content)}
			}
			if err != nil {
				t.Fatal(err)
			}
			before := contents(t, root)
			if _, err := set.Write(t.Context(), dir, f.sources.origin); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if diff := cmp.Diff(before, contents(t, root)); diff != "" {
				t.Errorf("(-before +after):\n%s", diff)
			}
		})
	}
}

func TestWriteStaysInItsFolder(t *testing.T) {
	for _, id := range []catalog.ID{{Namespace: "..", Name: "main"}, {Namespace: "olm", Name: "a/../../.."}, {Name: ".."}} {
		f := newFixture(t, declare("a", ladder, 3, ""), resolver.Subscription{Package: "a"})
		f.requests[0].Catalogs[0].ID, f.requests[0].Subscriptions[0].Catalog = id, id
		root := t.TempDir()
		if _, err := f.plan(t).Write(t.Context(), filepath.Join(root, "out"), f.sources.origin); err == nil || len(contents(t, root)) != 1 {
			t.Errorf("%s: error %v, and files %v", id, err, contents(t, root))
		}
	}
}
