package catalog_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/catalog"
)

// content is a catalog with one package, p. Bundles are named after their versions.
type content struct {
	packages     []catalog.PackageSpec
	channels     []catalog.ChannelSpec
	bundles      []catalog.BundleSpec
	deprecations []catalog.Deprecation
}

func bundle(version string, properties ...catalog.Property) catalog.BundleSpec {
	return catalog.BundleSpec{Package: "p", Name: version, Version: version, Image: "registry.example/p:" + version, Properties: properties}
}

func property(propertyType, value string) catalog.Property {
	return catalog.Property{Type: propertyType, Value: []byte(value)}
}

func sound() *content {
	return &content{
		packages: []catalog.PackageSpec{{Name: "p", DefaultChannel: "stable"}},
		channels: []catalog.ChannelSpec{{Package: "p", Name: "stable", Entries: []catalog.EntrySpec{
			{Name: "1.0.0", Replaces: "0.9.0"}, {Name: "2.0.0", Replaces: "1.0.0"}, {Name: "3.0.0", Replaces: "2.0.0"},
		}}},
		bundles: []catalog.BundleSpec{bundle("1.0.0"), bundle("2.0.0"), bundle("3.0.0")},
	}
}

func (c *content) entry(i int) *catalog.EntrySpec { return &c.channels[0].Entries[i] }

func (c *content) build(seed uint64) *catalog.Snapshot {
	var b catalog.Builder
	steps := slices.Concat(calls(c.packages, b.AddPackage), calls(c.channels, b.AddChannel), calls(c.bundles, b.AddBundle), calls(c.deprecations, b.AddDeprecation))
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(steps)) {
		steps[i]()
	}
	return b.Build()
}

func calls[T any](items []T, add func(T)) (steps []func()) {
	for _, item := range items {
		steps = append(steps, func() { add(item) })
	}
	return steps
}

func names(bundles []*catalog.Bundle) string {
	var all []string
	for _, b := range bundles {
		all = append(all, b.Name())
	}
	return strings.Join(all, " ")
}

func TestFaultsSpoilOnlyTheirItem(t *testing.T) {
	const all, lessMiddle = "3.0.0 2.0.0 1.0.0", "3.0.0 1.0.0"
	withProperty := func(propertyType, value string) func(*content) {
		return func(c *content) { c.bundles[1].Properties = []catalog.Property{property(propertyType, value)} }
	}
	for name, c := range map[string]struct {
		edit    func(*content)
		reason  catalog.ProblemReason
		message string
		usable  string
	}{
		"no default":       {func(c *content) { c.packages[0].DefaultChannel = "" }, catalog.ProblemInvalidDefaultChannel, "no default", all},
		"dangling default": {func(c *content) { c.packages[0].DefaultChannel = "beta" }, catalog.ProblemInvalidDefaultChannel, `"beta"`, all},
		"repeated package": {func(c *content) { c.packages = append(c.packages, c.packages[0]) }, catalog.ProblemInvalidPackage, "more than once", all},
		"empty package":    {func(c *content) { c.packages = append(c.packages, catalog.PackageSpec{Name: "Q"}) }, catalog.ProblemInvalidPackage, "no channels", all},
		"unknown package":  {func(c *content) { c.channels = append(c.channels, catalog.ChannelSpec{Package: "q", Name: "x"}) }, catalog.ProblemInvalidPackage, "never declared", all},
		"empty channel":    {func(c *content) { c.channels = append(c.channels, catalog.ChannelSpec{Package: "p", Name: "x"}) }, catalog.ProblemInvalidChannel, "no entries", all},
		"rival channels": {func(c *content) {
			c.channels = append(c.channels, catalog.ChannelSpec{Package: "p", Name: "stable", Entries: c.channels[0].Entries[:1]})
		}, catalog.ProblemInvalidChannel, "more than once", ""},
		"two heads":        {func(c *content) { c.entry(2).Replaces, c.entry(2).SkipRange = "", "<3.0.0" }, catalog.ProblemInvalidChannel, "2 heads", ""},
		"no head":          {func(c *content) { c.entry(0).Replaces = "3.0.0" }, catalog.ProblemInvalidChannel, "no head", ""},
		"cycle":            {func(c *content) { c.entry(0).Replaces = "2.0.0" }, catalog.ProblemInvalidChannel, "cycle", ""},
		"source's fault":   {func(c *content) { c.channels[0].Err = errors.New("dangling") }, catalog.ProblemInvalidChannel, "dangling", ""},
		"repeated entry":   {func(c *content) { c.channels[0].Entries = append(c.channels[0].Entries, *c.entry(0)) }, catalog.ProblemInvalidEdge, "more than once", all},
		"behind a skip":    {func(c *content) { c.entry(2).Skips = []string{"2.0.0"} }, catalog.ProblemStrandedEntry, "stranded", lessMiddle},
		"off the chain":    {func(c *content) { c.entry(2).Replaces, c.entry(2).Skips = "", []string{"2.0.0"} }, catalog.ProblemStrandedEntry, "stranded", "3.0.0"},
		"empty skip":       {func(c *content) { c.entry(2).Skips = []string{""} }, catalog.ProblemInvalidEdge, "empty name", all},
		"bad skipRange":    {func(c *content) { c.entry(2).SkipRange = "<v3" }, catalog.ProblemInvalidEdge, "<v3", all},
		"panicking range":  {func(c *content) { c.entry(2).SkipRange = "9.0.0 || x || 1.0.0" }, catalog.ProblemInvalidEdge, "empty alternative", all},
		"missing bundle":   {func(c *content) { c.bundles = slices.Delete(c.bundles, 1, 2) }, catalog.ProblemInvalidBundle, "never declared", lessMiddle},
		"unlisted bundle":  {func(c *content) { c.bundles = append(c.bundles, bundle("4.0.0")) }, catalog.ProblemInvalidBundle, "in no channel", all},
		"repeated bundle":  {func(c *content) { c.bundles = append(c.bundles, bundle("2.0.0")) }, catalog.ProblemInvalidBundle, "more than once", all},
		"rival bundles":    {func(c *content) { c.bundles = append(c.bundles, bundle("2.0.0", property("x", "1"))) }, catalog.ProblemInvalidBundle, "more than once", lessMiddle},
		"same version":     {func(c *content) { c.bundles[1].Version = "1.0.0" }, catalog.ProblemInvalidBundle, "same version", all},
		"no version":       {func(c *content) { c.bundles[1].Version = "" }, catalog.ProblemInvalidBundle, "no olm.package", lessMiddle},
		"loose version":    {func(c *content) { c.bundles[1].Version = "v2" }, catalog.ProblemInvalidBundle, `"v2"`, lessMiddle},
		"no image":         {func(c *content) { c.bundles[1].Image = "" }, catalog.ProblemInvalidBundle, "neither", lessMiddle},
		"bad repository":   {func(c *content) { c.bundles[1].Image = "registry.example/P p:1" }, catalog.ProblemInvalidBundle, "reference", lessMiddle},
		"bad tag":          {func(c *content) { c.bundles[1].Image += "+1" }, catalog.ProblemInvalidBundle, "reference", lessMiddle},
		"bad digest":       {func(c *content) { c.bundles[1].Image += "@sha256:abc" }, catalog.ProblemInvalidBundle, "reference", lessMiddle},
		"other package":    {withProperty("olm.package", `{"packageName":"q","version":"2.0.0"}`), catalog.ProblemInvalidBundle, `"q"`, lessMiddle},
		"misnamed release": {withProperty("olm.package", `{"packageName":"p","version":"2.0.0","release":"1"}`), catalog.ProblemInvalidBundle, "p-v2.0.0-1", lessMiddle},
		"wrong shape":      {withProperty("olm.gvk", `[]`), catalog.ProblemInvalidBundle, "want an object", lessMiddle},
		"not JSON":         {withProperty("x", `{`), catalog.ProblemInvalidBundle, "not JSON", lessMiddle},
		"bad object":       {withProperty("olm.bundle.object", `{"data":"?"}`), catalog.ProblemInvalidBundle, "base64", lessMiddle},
		"bad range":        {withProperty("olm.package.required", `{"packageName":"q","versionRange":"*"}`), catalog.ProblemInvalidBundle, `"*"`, lessMiddle},
		"nameless need":    {withProperty("olm.package.required", `{"packagName":"q","versionRange":"1.x"}`), catalog.ProblemInvalidBundle, "misspelt", lessMiddle},
		"empty constraint": {withProperty("olm.constraint", `{"failureMessage":"x"}`), catalog.ProblemInvalidBundle, "requires nothing", lessMiddle},
		"odd constraint":   {withProperty("olm.constraint", `{"gkv":{}}`), catalog.ProblemInvalidBundle, "gkv", lessMiddle},
		"huge constraint":  {withProperty("olm.constraint", `{"failureMessage":"`+strings.Repeat("x", 1<<17)+`"}`), catalog.ProblemInvalidBundle, "over the limit", lessMiddle},
		"bad CEL":          {withProperty("olm.constraint", `{"cel":{"rule":"1 +"}}`), catalog.ProblemInvalidBundle, "does not compile", lessMiddle},
		"CEL not bool":     {withProperty("olm.constraint", `{"cel":{"rule":"1"}}`), catalog.ProblemInvalidBundle, "not bool", lessMiddle},
		"costly CEL": {withProperty("olm.constraint", `{"cel":{"rule":"`+strings.Repeat("[1,2,3,4,5,6,7,8,9].all(x,", 12)+"true"+strings.Repeat(")", 12)+`"}}`),
			catalog.ProblemInvalidBundle, "over the limit", lessMiddle},
		"dangling notice": {func(c *content) { c.deprecations = []catalog.Deprecation{{Package: "p", Bundle: "x", Message: "m"}} }, catalog.ProblemInvalidDeprecation, "does not exist", all},
		"empty notice":    {func(c *content) { c.deprecations = []catalog.Deprecation{{Package: "p"}} }, catalog.ProblemInvalidDeprecation, "without a message", all},
	} {
		t.Run(name, func(t *testing.T) {
			faulty := sound()
			c.edit(faulty)
			s := faulty.build(0)
			if p := s.Problems(); len(p) == 0 || p[0].Reason != c.reason || !strings.Contains(p[0].String(), c.message) {
				t.Errorf("problems are %q, want first a %s with %q", p, c.reason, c.message)
			}
			usable := slices.DeleteFunc(slices.Clone(s.Package("p").Channel("stable").Order()), func(b *catalog.Bundle) bool { return b.Err() != nil })
			if got := names(usable); got != c.usable {
				t.Errorf("usable bundles are %q, want %q", got, c.usable)
			}
			if s.Digest() == sound().build(0).Digest() {
				t.Error("the digest is that of the sound catalog")
			}
			for seed := range uint64(5) {
				if again := faulty.build(seed + 1); again.Digest() != s.Digest() {
					t.Fatalf("the order of input matters:\n%q\n%q", s.Problems(), again.Problems())
				}
			}
		})
	}
	if problems := sound().build(0).Problems(); len(problems) > 0 {
		t.Errorf("the sound catalog has problems: %q", problems)
	}
}

func TestSuccessors(t *testing.T) {
	c := sound()
	c.entry(0).SkipRange, c.entry(1).SkipRange, c.entry(2).Skips = "<9.0.0", "<9.0.0", []string{"1.5.0"}
	channel := c.build(0).Package("p").DefaultChannel()
	for installed, want := range map[string]string{
		"0.9.0": "2.0.0 1.0.0",
		"1.5.0": "3.0.0 2.0.0", // not down to 1.0.0
		"2.0.0": "3.0.0",       // not itself, nor what is behind it
		"3.0.0": "",
	} {
		if got := names(channel.AppendSuccessors(nil, catalog.NewBundle(bundle(installed), catalog.Limits{}))); got != want {
			t.Errorf("successors of %s are %q, want %q", installed, got, want)
		}
	}
}

func TestBulkIsKeptOnlyWhereNeeded(t *testing.T) {
	const csv = "kind: ClusterServiceVersion\nspec: {minKubeVersion: 1.30}\n"
	object := property("olm.bundle.object", `{"data":"`+base64.StdEncoding.EncodeToString([]byte(csv))+`"}`)
	c := sound()
	c.bundles = []catalog.BundleSpec{bundle("1.0.0", object), bundle("2.0.0", object), bundle("3.0.0", property("olm.csv.metadata", `{"minKubeVersion":"1.31.0"}`))}
	c.bundles[0].Image = ""
	var got []string
	for _, b := range c.build(0).Package("p").Bundles() {
		got = append(got, fmt.Sprintf("%s %q %d", b.MinKubeVersion(), b.Manifests(), len(b.Properties())))
	}
	if diff := cmp.Diff([]string{fmt.Sprintf("1.30 [%q] 1", csv), "1.30 [] 1", "1.31.0 [] 1"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
