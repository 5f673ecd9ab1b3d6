package peer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/bulkhead/bulkhead/benchmarks/internal/workload"
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/imageset"
	"github.com/bulkhead/bulkhead/resolver/mirror"
)

// TestImageSetsBesideOCMirror puts seeded configurations, and all that we write, through the filter of each generation of oc-mirror.
func TestImageSetsBesideOCMirror(t *testing.T) {
	filters := []*ocMirror{startFilter(t, ""), startFilter(t, "v3.3.0")}
	for name, files := range imageSetCatalogs(t) {
		c := splitCatalog(t, files)
		t.Run(name+"/reading", func(t *testing.T) { compareReadings(t, c, filters) })
		t.Run(name+"/writing", func(t *testing.T) { checkWritten(t, c, filters) })
	}
}

// imageSetCatalogs has the corpus's real catalogs, if there is one, beside a generated one with every awkward shape.
func imageSetCatalogs(t *testing.T) map[string]fs.FS {
	catalogs := map[string]fs.FS{"awkward": workload.Awkward(t).FS}
	if corpus := os.Getenv("BULKHEAD_CORPUS"); corpus != "" {
		for _, name := range []string{"community", "releases/v4.22", "gatekeeper/v4.19"} {
			catalogs[filepath.Dir(name+"/")] = os.DirFS(filepath.Join(corpus, "catalogs", name))
		}
	}
	return catalogs
}

// ocMirror is a running copy of the command in the folder filter.
type ocMirror struct {
	in  *json.Encoder
	out *json.Decoder
}

// startFilter builds it with the given version of Masterminds/semver, or with this module's.
func startFilter(t *testing.T, semver string) *ocMirror {
	dir := t.TempDir()
	program, module := filepath.Join(dir, "filter"), filepath.Join(dir, "go.mod")
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(name)
		if name == "go.mod" && semver != "" {
			content = fmt.Appendf(content, "\nreplace github.com/Masterminds/semver/v3 => github.com/Masterminds/semver/v3 %s\n", semver)
		}
		if err != nil || os.WriteFile(filepath.Join(dir, name), content, 0o600) != nil {
			t.Fatalf("copying %s: %v", name, err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-mod=mod", "-modfile", module, "-o", program, "./filter").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), program)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return &ocMirror{json.NewEncoder(in), json.NewDecoder(out)}
}

// run returns what is left of a catalog, or why that is nothing a registry would serve.
func (m *ocMirror) run(t *testing.T, content, config []byte) (left *catalog.Snapshot, failure string) {
	var answer struct{ Error, Catalog string }
	if err := m.in.Encode(map[string]string{"Catalog": string(content), "Config": string(config)}); err != nil {
		t.Fatal(err)
	}
	if err := m.out.Decode(&answer); err != nil {
		t.Fatal(err)
	}
	left, err := fbc.Read(t.Context(), strings.NewReader(answer.Catalog), catalog.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range left.Packages() {
		if p.DefaultChannel() == nil || slices.ContainsFunc(p.Channels(), func(c *catalog.Channel) bool { return c.Err() != nil }) {
			return left, fmt.Sprint("it leaves an invalid package: ", left.Problems())
		}
	}
	return left, answer.Error
}

// packagedCatalog keeps each package's objects apart, so that the filter need decode only those that it is asked about.
type packagedCatalog struct {
	view    catalog.View
	objects map[string][]byte
}

func splitCatalog(t *testing.T, files fs.FS) packagedCatalog {
	source := fbc.Source{FS: files}
	snapshot, err := source.Snapshot(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	c := packagedCatalog{catalog.View{ID: catalog.ID{Namespace: "olm", Name: "main"}, Snapshot: snapshot}, map[string][]byte{}}
	if err := source.Walk(t.Context(), func(o fbc.Object) error {
		c.objects[o.Package] = append(append(c.objects[o.Package], o.JSON...), '\n')
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c packagedCatalog) namedIn(config []byte) (content []byte) {
	for _, name := range slices.Sorted(maps.Keys(c.objects)) {
		if bytes.Contains(config, []byte(name)) {
			content = append(content, c.objects[name]...)
		}
	}
	return content
}

func (c packagedCatalog) sources() []imageset.Source {
	return []imageset.Source{{View: c.view, Image: "registry.example/index:1"}}
}

func entriesIn(snapshot *catalog.Snapshot) (entries []string) {
	for _, p := range snapshot.Packages() {
		for _, c := range p.Channels() {
			for _, e := range c.Entries() {
				entries = append(entries, fmt.Sprint(p.Name(), " ", c.Name(), " ", c == p.DefaultChannel(), " ", e.Name))
			}
		}
	}
	slices.Sort(entries)
	return entries
}

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

// randomConfig selects from one package as people do, mistakes included.
func randomConfig(t *testing.T, r *rand.Rand, p *catalog.Package) []byte {
	setRange := func(item map[string]any, c *catalog.Channel) {
		version := func() string {
			b := c.Bundle(pick(r, c.Entries()).Name)
			if r.IntN(10) == 0 {
				b = pick(r, p.Bundles())
			}
			v, _ := b.Version()
			return pick(r, []string{v.String(), v.String(), v.String(), v.String(), "v" + v.String(), fmt.Sprint(v.Major, ".", v.Minor), v.FinalizeVersion()})
		}
		switch r.IntN(5) {
		case 0:
			item["maxVersion"] = version()
		case 1:
			item["minVersion"] = version()
			item["maxVersion"] = item["minVersion"]
		case 2:
			item["minVersion"] = version()
		default:
			item["minVersion"], item["maxVersion"] = version(), version()
		}
	}
	selection := map[string]any{"name": p.Name()}
	onPackage := r.IntN(4) == 0
	if onPackage {
		setRange(selection, pick(r, p.Channels()))
	}
	var channels []map[string]any
	for _, i := range r.Perm(len(p.Channels()))[:min(len(p.Channels()), r.IntN(4))] {
		item := map[string]any{"name": p.Channels()[i].Name()}
		if !onPackage && r.IntN(4) > 0 {
			setRange(item, p.Channels()[i])
		}
		if r.IntN(20) == 0 {
			item["name"] = fmt.Sprint("absent-", i)
		}
		channels = append(channels, item)
	}
	if selection["channels"] = channels; len(channels) > 0 && r.IntN(3) > 0 {
		selection["defaultChannel"] = pick(r, channels)["name"]
	}
	operator := map[string]any{"catalog": "registry.example/index:1", "full": r.IntN(12) == 0, "packages": []any{selection}}
	config, err := yaml.Marshal(map[string]any{"kind": imageset.Kind, "mirror": map[string]any{"operators": []any{operator}}})
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func readConfig(t *testing.T, c packagedCatalog, text []byte) *imageset.Config {
	config, err := imageset.Read("imageset.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	config.Bind(c.sources()...)
	return config
}

// compareReadings holds us to three laws: where the filter fails, we have an error; where we have none, it keeps
// what we say; and once mended, a file has no error.
func compareReadings(t *testing.T, c packagedCatalog, filters []*ocMirror) {
	const configs = 1000
	tally := map[string]int{}
	for seed := range configs {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		text := randomConfig(t, r, pick(r, c.view.Snapshot.Packages()))
		for _, mended := range []bool{false, true} {
			config := readConfig(t, c, text)
			contents := config.Contents()
			findings, err := config.Mend(t.Context(), 0)
			if err != nil {
				t.Fatal(err)
			}
			errors := slices.DeleteFunc(finding.Gaps(findings), func(f finding.Finding) bool { return f.Code == finding.RefusedByOCMirror && f.Bundles != nil })
			if mended && len(errors) > 0 {
				t.Fatalf("seed %d: once mended, it still has %+v:\n%s", seed, errors, text)
			}
			has := func(codes ...finding.Code) bool {
				return slices.ContainsFunc(errors, func(f finding.Finding) bool { return slices.Contains(codes, f.Code) })
			}
			faulty, failed := has(finding.InvalidRange, finding.DefaultChannelDropped, finding.AmbiguousVersion, "ChannelNotFound"), false
			for i, filter := range filters {
				left, failure := filter.run(t, c.namedIn(text), text)
				switch ours := contents[min(i, len(contents)-1)].Of(c.view); {
				case failure != "" && !faulty:
					t.Fatalf("seed %d: filter %d fails, and we say nothing: %s\n%s", seed, i, failure, text)
				case failure != "":
					failed = true
				case !has(finding.AmbiguousVersion):
					if diff := cmp.Diff(entriesIn(left), entriesIn(ours)); diff != "" {
						t.Fatalf("seed %d: filter %d (-theirs +ours):\n%s\n%s", seed, i, diff, text)
					}
					tally["same entries"]++
				}
			}
			if has(finding.DefaultChannelDropped) && !failed && !has(finding.InvalidRange, finding.AmbiguousVersion, "ChannelNotFound") {
				t.Fatalf("seed %d: no filter fails, and we say %+v:\n%s", seed, errors, text)
			}
			for _, f := range errors {
				tally[string(f.Code)]++
			}
			if tally["generations differ"] += len(contents) - 1; len(errors) == 0 {
				break
			}
			if text, err = config.Bytes(); err != nil {
				t.Fatal(err)
			}
		}
	}
	t.Log(tally)
	if tally["same entries"] < configs || tally[string(finding.InvalidRange)] == 0 || tally[string(finding.DefaultChannelDropped)] == 0 {
		t.Errorf("too few cases were compared: %v", tally)
	}
}

// checkWritten installs an entry of a channel, and writes a configuration for it: a new one, and one made from a random file.
// Unless we report a gap, the user must end up to date on what each filter leaves; on a new one, by the same steps.
func checkWritten(t *testing.T, c packagedCatalog, filters []*ocMirror) {
	const users = 400
	tally := map[string]int{}
	for seed := range users {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		p := pick(r, c.view.Snapshot.Packages())
		channel := pick(r, p.Channels())
		installed := channel.Bundle(pick(r, channel.Entries()).Name)
		request := resolver.Request{
			Namespace: "shop", Catalogs: []catalog.View{c.view}, Installed: []resolver.Installed{{Bundle: installed}},
			Subscriptions: []resolver.Subscription{{Name: "it", Catalog: c.view.ID, Package: p.Name(), Channel: channel.Name(), InstalledCSV: installed.Name()}},
		}
		set, err := mirror.Plan(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		if len(set.Gaps) > 0 {
			continue
		}
		for kind, config := range map[string]*imageset.Config{"new": imageset.New(), "edited": readConfig(t, c, randomConfig(t, r, p))} {
			written, err := set.Configure(t.Context(), config, c.sources(), 0)
			if err != nil {
				t.Fatal(err)
			}
			if gaps := finding.Gaps(written.Findings); len(gaps) > 0 {
				t.Logf("seed %d, %s: %s", seed, kind, gaps[0].Message)
				tally[kind+" with a gap"]++
				continue
			}
			tally[kind]++
			for i, filter := range slices.Repeat(filters, 2) { // it has choices that it makes at random
				left, failure := filter.run(t, c.namedIn(written.Text), written.Text)
				if failure == "" {
					failure = shortfall(t, set, request, left, kind == "new")
				}
				if failure != "" {
					t.Fatalf("seed %d, %s, from %s: filter %d: %s\n%s", seed, kind, installed.Name(), i%2, failure, written.Text)
				}
			}
		}
	}
	t.Log(tally)
	if tally["new"] < users/2 || tally["edited"] < users/2 {
		t.Errorf("too few were written: %v", tally)
	}
}

func shortfall(t *testing.T, set *mirror.Set, request resolver.Request, left *catalog.Snapshot, exact bool) string {
	if exact {
		comparison, err := set.Compare(t.Context(), func(*mirror.Catalog) *catalog.Snapshot { return left })
		if err != nil || len(comparison.Lacking)+len(comparison.Gaps) > 0 {
			return fmt.Sprintf("it lacks %d bundles, with gaps %+v and error %v", len(comparison.Lacking), comparison.Gaps, err)
		}
	}
	request.Catalogs = []catalog.View{{ID: request.Catalogs[0].ID, Snapshot: left}}
	path, err := resolver.UpgradePath(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range path.Final.Subscriptions {
		if v.Outcome != resolver.OutcomeUpToDate && v.Reason != resolver.ReasonConflict {
			return v.Message
		}
	}
	return ""
}
