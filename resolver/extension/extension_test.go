package extension_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
)

// snapshotOf builds package p. Each line is a version, which is also its bundle's name, and
// then words: @channel (else stable), <replaced, ~skipped, =skipRange, version:V, and the
// traits deprecated, needs, label, own and unlisted.
func snapshotOf(lines ...string) *catalog.Snapshot {
	var b catalog.Builder
	b.AddPackage(catalog.PackageSpec{Name: "p", DefaultChannel: "stable"})
	channels := map[string][]catalog.EntrySpec{}
	for _, line := range lines {
		words := strings.Fields(line)
		entry := catalog.EntrySpec{Name: words[0]}
		spec := catalog.BundleSpec{Package: "p", Name: words[0], Version: words[0], Image: "example.com/p:1"}
		var in []string
		for _, word := range words[1:] {
			switch rest := word[1:]; {
			case word[0] == '@':
				in = append(in, rest)
			case word[0] == '<':
				entry.Replaces = rest
			case word[0] == '~':
				entry.Skips = append(entry.Skips, rest)
			case word[0] == '=':
				entry.SkipRange = rest
			case strings.HasPrefix(word, "version:"):
				spec.Version = strings.TrimPrefix(word, "version:")
			case word == "deprecated":
				b.AddDeprecation(catalog.Deprecation{Package: "p", Bundle: spec.Name, Message: "old"})
			case word == "needs":
				spec.Properties = append(spec.Properties, catalog.RequiresPackage("q", ">=1.0.0"))
			case word == "label":
				spec.Properties = append(spec.Properties, catalog.Property{Type: "olm.label.required", Value: []byte(`{"label":"x"}`)})
			case word == "own":
				spec.InstallModes = []catalog.InstallMode{catalog.InstallModeOwnNamespace}
			}
		}
		if in == nil && !slices.Contains(words, "unlisted") {
			in = []string{"stable"}
		}
		for _, channel := range in {
			channels[channel] = append(channels[channel], entry)
		}
		b.AddBundle(spec)
	}
	for name, entries := range channels {
		b.AddChannel(catalog.ChannelSpec{Package: "p", Name: name, Entries: entries})
	}
	return b.Build()
}

func cat(name string, priority int, lines ...string) extension.Catalog {
	return extension.Catalog{View: catalog.View{ID: catalog.ID{Name: name}, Priority: priority, Snapshot: snapshotOf(lines...)}}
}

func down(name string, priority int) extension.Catalog {
	return extension.Catalog{View: catalog.View{ID: catalog.ID{Name: name}, Priority: priority, Err: errors.New("down")}}
}

func one(lines ...string) []extension.Catalog { return []extension.Catalog{cat("a", 0, lines...)} }

func at(version string) extension.Installed {
	return extension.Installed{Name: version, Version: version}
}

type (
	ext  = extension.Extension
	cats = []extension.Catalog
)

func named(e ext) ext {
	e.Name, e.Package = "e", cmp.Or(e.Package, "p")
	return e
}

func resolve(t testing.TB, request extension.Request, e ext) extension.Verdict {
	t.Helper()
	request.Extensions = []ext{named(e)}
	result, err := extension.Resolve(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return result.Extensions[0]
}

func brief(v extension.Verdict) string {
	s := strings.TrimSpace(string(v.Outcome) + " " + string(v.Reason))
	if b := cmp.Or(v.Bundle, v.Refused); b != nil {
		s += " " + b.Name() + " from " + v.Catalog.Name
	}
	if v.OutOfReach != nil {
		s += " short of " + v.OutOfReach.Name()
	}
	if v.Tolerated {
		s += " tolerated"
	}
	if len(v.Provisional) > 0 {
		s += fmt.Sprint(" unless ", v.Provisional)
	}
	if ids := slices.Concat(v.Tied, v.Awaiting); len(ids) > 0 {
		s += fmt.Sprint(" ", ids)
	}
	return s
}

func TestResolve(t *testing.T) {
	chain := one("1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0")
	off := cat("off", 9, "9.0.0")
	off.Unavailable = true
	gold := cat("gold", -1, "0.5.0")
	gold.Labels = map[string]string{"example.com/tier": "gold"}
	loading := down("b", 0)
	loading.Err = &catalog.Error{Reason: catalog.ReasonLoading}
	stale := cat("b", 1, "7.0.0")
	stale.Err, stale.Stale = errors.New("down"), true
	where := func(key string, operator extension.Operator, values ...string) ext {
		return ext{Selector: extension.Selector{MatchExpressions: []extension.Expression{{Key: key, Operator: operator, Values: values}}}}
	}
	for name, c := range map[string]struct {
		catalogs cats
		e        ext
		want     string
	}{
		"the highest version":          {chain, ext{}, "Install 3.0.0 from a"},
		"one edge at a time":           {chain, ext{Installed: at("1.0.0")}, "Upgrade 2.0.0 from a"},
		"a second hop is not sought":   {chain, ext{Installed: at("1.0.0"), Version: "3.0.0"}, "Held NoUpgradePath"},
		"self-certified":               {chain, ext{Installed: at("3.0.0"), Version: "1.x", SelfCertified: true}, "Upgrade 1.0.0 from a"},
		"staying is no right":          {chain, ext{Installed: at("0.9.0")}, "Held NoUpgradePath"},
		"the same version, renamed":    {chain, ext{Installed: extension.Installed{Name: "old", Version: "3.0.0"}}, "Upgrade 3.0.0 from a"},
		"the default is never read":    {one("1.0.0", "2.0.0 @fast", "3.0.0 unlisted"), ext{}, "Install 3.0.0 from a"},
		"an unknown channel is idle":   {one("1.0.0", "2.0.0 @fast"), ext{Channels: []string{"none", "stable"}}, "Install 1.0.0 from a"},
		"edges of other channels":      {one("1.0.0", "2.0.0 @fast <1.0.0"), ext{Installed: at("1.0.0"), Channels: []string{"stable"}}, "UpToDate 1.0.0 from a"},
		"a skipped entry":              {one("1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0 ~2.0.0"), ext{Installed: at("1.0.0")}, "Upgrade 2.0.0 from a"},
		"down a skipRange":             {one("1.0.0 =<3.0.0"), ext{Installed: at("2.0.0")}, "Upgrade 1.0.0 from a"},
		"a bad skipRange":              {one("1.0.0", "2.0.0 =<v2"), ext{Installed: at("1.0.0")}, "UpToDate 1.0.0 from a short of 2.0.0"},
		"a cycle":                      {one("1.0.0 <2.0.0", "2.0.0 <1.0.0"), ext{Installed: at("1.0.0")}, "Upgrade 2.0.0 from a"},
		"a deprecated link":            {one("1.0.0", "2.0.0 <1.0.0 deprecated", "3.0.0 <2.0.0"), ext{Installed: at("1.0.0")}, "UpToDate 1.0.0 from a short of 3.0.0"},
		"deprecation never excludes":   {one("1.0.0 deprecated"), ext{}, "Install 1.0.0 from a"},
		"releases":                     {one("1.0.0", "1.0.0+10", "1.0.0+2", "1.0.0+099"), ext{Version: "1.0.0"}, "Install 1.0.0+10 from a"},
		"a release that is too long":   {one("1.0.0+1", "1.0.0+abcdefghijklmnopqrstu"), ext{}, "Install 1.0.0+1 from a"},
		"pre-releases with no range":   {one("1.0.0", "2.0.0-rc.1"), ext{}, "Install 2.0.0-rc.1 from a"},
		"pre-releases with a range":    {one("1.0.0", "2.0.0-rc.1"), ext{Version: ">=1.0.0"}, "Install 1.0.0 from a"},
		"a range that admits them":     {one("1.0.0", "2.0.0-rc.1"), ext{Version: ">=1.0.0-0"}, "Install 2.0.0-rc.1 from a"},
		"no runner-up":                 {one("1.0.0", "2.0.0 needs"), ext{}, "Blocked UnsupportedDependency 2.0.0 from a"},
		"a dependency while staying":   {one("1.0.0 needs"), ext{Installed: at("1.0.0")}, "Held UnsupportedDependency 1.0.0 from a"},
		"a required label":             {one("1.0.0 label"), ext{}, "Install 1.0.0 from a"},
		"an unreadable version":        {one("1.0.0", "x version:v2"), ext{}, "Install 1.0.0 from a"},
		"only an unreadable version":   {one("x version:v2"), ext{}, "Blocked UnsupportedBundle x from a"},
		"priority, not version":        {cats{cat("a", 0, "1.0.0", "2.0.0 <1.0.0"), cat("b", 1, "1.0.0")}, ext{Installed: at("1.0.0")}, "UpToDate 1.0.0 from b short of 2.0.0"},
		"deprecation before priority":  {cats{cat("a", 1, "2.0.0 deprecated"), cat("b", 0, "1.0.0")}, ext{}, "Install 1.0.0 from b"},
		"a tie":                        {cats{cat("b", 0, "1.0.0"), cat("a", 0, "1.0.0")}, ext{Installed: at("1.0.0")}, "Held AmbiguousCatalog [a b]"},
		"a tie below the winner":       {cats{cat("a", 0, "1.0.0"), cat("b", 0, "1.0.0"), cat("c", 1, "1.0.0")}, ext{}, "Install 1.0.0 from c"},
		"an unavailable catalog":       {cats{off, chain[0]}, ext{}, "Install 3.0.0 from a"},
		"by name":                      {cats{gold, chain[0]}, ext{Selector: extension.Only("gold")}, "Install 0.5.0 from gold"},
		"by label":                     {cats{gold, chain[0]}, where("example.com/tier", extension.Exists), "Install 0.5.0 from gold"},
		"NotIn passes an absent label": {cats{gold, chain[0]}, where("example.com/tier", extension.NotIn, "gold"), "Install 3.0.0 from a"},
		"no values":                    {chain, where("tier", extension.In), "Blocked InvalidExtension"},
		"values for Exists":            {chain, where("tier", extension.Exists, "x"), "Blocked InvalidExtension"},
		"a bad operator":               {chain, where("tier", "Equals", "x"), "Blocked InvalidExtension"},
		"a bad key":                    {chain, where("a/b/c", extension.Exists), "Blocked InvalidExtension"},
		"a bad value":                  {chain, where("tier", extension.In, "a b"), "Blocked InvalidExtension"},
		"a bad range":                  {chain, ext{Version: "latest"}, "Blocked InvalidExtension"},
		"too many alternatives":        {chain, ext{Version: strings.Repeat("1||", 32) + "1"}, "Blocked InvalidExtension"},
		"a bad installed version":      {chain, ext{Installed: at("v1")}, "Held InvalidExtension"},
		"no catalog":                   {nil, ext{}, "Blocked CatalogNotFound"},
		"no catalog, and installed":    {nil, ext{Installed: at("1.0.0"), Version: "1.0.0"}, "Held CatalogNotFound tolerated"},
		"no catalog, and a new range":  {nil, ext{Installed: at("1.0.0"), Version: "2.0.0"}, "Held CatalogNotFound"},
		"only an unavailable one":      {cats{off}, ext{Installed: at("1.0.0")}, "Held CatalogNotFound"},
		"no package":                   {chain, ext{Package: "q", Channels: []string{"x"}}, "Blocked PackageNotFound"},
		"no channel":                   {chain, ext{Channels: []string{"x"}, Version: "9"}, "Blocked ChannelNotFound"},
		"no version":                   {chain, ext{Version: "9", Installed: at("0.1.0")}, "Held OutOfRange"},
		"all have failed":              {cats{down("b", 0)}, ext{}, "Blocked CatalogUnavailable [b]"},
		"a lower one has failed":       {cats{chain[0], down("b", -1)}, ext{}, "Install 3.0.0 from a"},
		"an equal one has failed":      {cats{chain[0], down("b", 0)}, ext{}, "Install 3.0.0 from a unless [b]"},
		"the winner is deprecated":     {cats{cat("a", 0, "1.0.0 deprecated"), down("b", -1)}, ext{}, "Install 1.0.0 from a unless [b]"},
		"a first load":                 {cats{chain[0], loading}, ext{}, "Blocked AwaitingCatalog [b]"},
		"a stale catalog":              {cats{chain[0], stale}, ext{}, "Install 7.0.0 from b"},
	} {
		v := resolve(t, extension.Request{Catalogs: c.catalogs}, c.e)
		if got := brief(v); got != c.want || v.Message == "" {
			t.Errorf("%s: got %s (%s), want %s", name, got, v.Message, c.want)
		}
	}
}

func TestMalformedRequests(t *testing.T) {
	for name, request := range map[string]extension.Request{
		"two extensions": {Extensions: []ext{{Name: "e"}, {Name: "e"}}},
		"two catalogs":   {Catalogs: cats{down("a", 0), down("b", 0), down("a", 1)}},
		"a policy":       {OnOutage: "wait"},
	} {
		if _, err := extension.Resolve(t.Context(), request); !errors.Is(err, resolver.ErrInvalidRequest) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := extension.UpgradePath(ctx, extension.Request{Catalogs: one("1.0.0")}, named(ext{})); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestUpgradePath(t *testing.T) {
	for name, c := range map[string]struct {
		request extension.Request
		want    string
	}{
		"to the end": {extension.Request{Catalogs: one("1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0")}, "2.0.0, 3.0.0, UpToDate 3.0.0 from a"},
		"to a stop":  {extension.Request{Catalogs: one("1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0 needs")}, "2.0.0, Held UnsupportedDependency 3.0.0 from a"},
		"no time":    {extension.Request{Catalogs: one("1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0"), Budget: 1}, "2.0.0, Held Undecided"},
	} {
		path, err := extension.UpgradePath(t.Context(), c.request, named(ext{Installed: at("1.0.0")}))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, step := range path.Steps {
			got = append(got, step.Bundle.Name())
		}
		if got := strings.Join(append(got, brief(path.Final)), ", "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRemedies(t *testing.T) {
	chain := one("1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0", "4.0.0 <3.0.0", "5.0.0 <4.0.0", "6.0.0 <5.0.0")
	stable := []string{"stable"}
	for name, c := range map[string]struct {
		catalogs cats
		e        ext
		want     string
	}{
		"nothing is wrong": {chain, ext{Installed: at("1.0.0")}, ""},
		"two hops": {chain, ext{Installed: at("1.0.0"), Version: "3.0.0"},
			"set its version to 2.0.0; once that is installed, set its version to 3.0.0, to get p 3.0.0"},
		"many hops": {chain, ext{Installed: at("1.0.0"), Version: "6.0.0"},
			`set its version to ">=1.0.0 <=5.0.0", to get p 5.0.0 by way of 2.0.0, 3.0.0 and 4.0.0; once that is installed, set its version to 6.0.0, to get p 6.0.0`},
		"past a deprecated link": {one("1.0.0", "2.0.0 <1.0.0 deprecated", "3.0.0 <2.0.0", "4.0.0 <3.0.0"), ext{Installed: at("1.0.0")},
			"set its version to 2.0.0; once that is installed, remove its version, to get p 4.0.0 by way of 3.0.0"},
		"through another channel": {one("1.0.0 @old", "2.0.0 @old <1.0.0", "3.0.0 <2.0.0"), ext{Installed: at("1.0.0"), Channels: stable},
			"set its channels to old and set its version to 2.0.0; once that is installed, set its channels to stable and remove its version, to get p 3.0.0"},
		"not through what is refused": {one("1.0.0", "2.0.0 <1.0.0 own", "3.0.0 <2.0.0"), ext{Installed: at("1.0.0"), Version: "3.0.0"},
			"set its version to 1.0.0, to stay at 1.0.0"},
		"hidden by a higher catalog": {cats{cat("a", 0, "1.0.0", "2.0.0 <1.0.0"), cat("b", 1, "1.0.0")}, ext{Installed: at("1.0.0")},
			"set its version to 2.0.0; once that is installed, remove its version, to stay at 2.0.0"},
		"a tie":             {cats{cat("a", 0, "1.0.0"), cat("b", 0, "1.0.0")}, ext{}, "set its selector to " + extension.NameLabel + "=a, to get p 1.0.0"},
		"a mistyped name":   {one("1.0.0", "2.0.0 @fast"), ext{Channels: []string{"fsat"}}, "set its channels to fast, to get p 2.0.0"},
		"another channel's": {one("1.0.0", "2.0.0 @fast"), ext{Channels: stable, Version: "2.x"}, "set its channels to fast, to get p 2.0.0"},
		"a later dependency": {one("1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0", "4.0.0 <3.0.0 needs"), ext{Installed: at("1.0.0")},
			`set its version to ">=1.0.0 <=3.0.0", to get p 3.0.0`},
		"an install mode": {one("1.0.0", "2.0.0 own"), ext{}, "set its version to 1.0.0, to get p 1.0.0"},
		"no edge at all": {one("2.0.0"), ext{Installed: at("1.0.0")},
			"if you have tested this move, which its publisher does not offer, set its upgradeConstraintPolicy to SelfCertified, to get p 2.0.0"},
	} {
		remedies, err := extension.Remedies(t.Context(), extension.Request{Catalogs: c.catalogs}, named(c.e), nil)
		got := ""
		if len(remedies) > 0 {
			got = remedies[0].String()
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for metadata, want := range map[string]resolver.Reason{
		`{}`: "",
		`{"installModes":[{"type":"AllNamespaces","supported":true}]}`:  "",
		`{"installModes":[{"type":"AllNamespaces","supported":false}]}`: extension.ReasonUnsupportedInstallMode,
		`{"apiServiceDefinitions":{"required":[{"name":"x"}]}}`:         "",
		`{"apiServiceDefinitions":{"owned":[{"name":"x"}]}}`:            extension.ReasonUnsupportedBundle,
	} {
		var b catalog.Builder
		b.AddBundle(catalog.BundleSpec{Package: "p", Name: "b", Properties: []catalog.Property{{Type: "olm.csv.metadata", Value: []byte(metadata)}}})
		var got resolver.Reason
		for _, refusal := range extension.Refusals(b.Build().Declared("p")[0].Bundle) {
			got += refusal.Reason
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", metadata, got, want)
		}
	}
}
