package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

var (
	everyMode = []catalog.InstallMode{
		catalog.InstallModeAllNamespaces, catalog.InstallModeMultiNamespace, catalog.InstallModeOwnNamespace, catalog.InstallModeSingleNamespace,
	}
	onlyAllNamespaces = everyMode[:1]
)

func widgetOf(pkg, version string) catalog.Property {
	return catalog.ProvidesAPI(catalog.API{Group: pkg + ".example.io", Version: version, Kind: "Widget"})
}

// stock adds a package whose bundles are PKG.v1 and so on, each with what its spec
// has. Channel "stable", the default, has them all; channel "vN" has the first N.
func stock(b *catalog.Builder, pkg string, specs ...catalog.BundleSpec) {
	b.AddPackage(catalog.PackageSpec{Name: pkg, DefaultChannel: "stable"})
	var entries []catalog.EntrySpec
	for i, spec := range specs {
		spec.Package, spec.Name, spec.Version, spec.Image = pkg, fmt.Sprintf("%s.v%d", pkg, i+1), fmt.Sprintf("%d.0.0", i+1), "registry.example/bundle:1"
		b.AddBundle(spec)
		entries = append(entries, catalog.EntrySpec{Name: spec.Name, Replaces: fmt.Sprintf("%s.v%d", pkg, i)})
		if i < len(specs)-1 {
			b.AddChannel(catalog.ChannelSpec{Package: pkg, Name: fmt.Sprint("v", i+1), Entries: entries})
		}
	}
	b.AddChannel(catalog.ChannelSpec{Package: pkg, Name: "stable", Entries: entries})
}

func supporting(modes []catalog.InstallMode, properties ...catalog.Property) catalog.BundleSpec {
	return catalog.BundleSpec{InstallModes: modes, Properties: properties}
}

func needingKube(version string) catalog.BundleSpec {
	return catalog.BundleSpec{InstallModes: everyMode, MinKubeVersion: version}
}

// stockroom returns the catalog olm/main.
func stockroom() []catalog.View {
	var b catalog.Builder
	plain, global := supporting(everyMode), supporting(onlyAllNamespaces)
	capped := supporting(everyMode, catalog.Property{Type: "olm.maxOpenShiftVersion", Value: []byte(`"4.18"`)})
	stock(&b, "plain", plain, plain)
	stock(&b, "ledger", supporting(everyMode, widgetOf("ledger", "v1")), supporting(everyMode, widgetOf("ledger", "v2")))
	stock(&b, "global", global)
	stock(&b, "local", supporting([]catalog.InstallMode{catalog.InstallModeOwnNamespace}))
	stock(&b, "narrowing", plain, global)
	stock(&b, "late", plain, plain, global, global)
	stock(&b, "growing", plain, plain, supporting(everyMode, catalog.RequiresPackage("global", ">=1.0.0")))
	stock(&b, "stalling", plain, plain, supporting(everyMode, catalog.RequiresPackage("absent", ">=1.0.0")))
	stock(&b, "souring", plain, plain, supporting(everyMode, catalog.RequiresPackage("plain", "soon")))
	stock(&b, "brisk", plain)
	b.AddBundle(catalog.BundleSpec{Package: "brisk", Name: "brisk.v2", Version: "2.0.0", Image: "registry.example/bundle:1", InstallModes: everyMode})
	b.AddChannel(catalog.ChannelSpec{Package: "brisk", Name: "nightly", Entries: []catalog.EntrySpec{{Name: "brisk.v2", Replaces: "brisk.v1", SkipRange: "<2.0.0"}}})
	stock(&b, "bumpy", plain, global, plain)
	stock(&b, "app", supporting(everyMode, catalog.RequiresPackage("global", ">=1.0.0")))
	stock(&b, "suite", supporting(everyMode, catalog.RequiresPackage("app", ">=1.0.0")))
	stock(&b, "needy", supporting(everyMode, catalog.RequiresPackage("absent", ">=1.0.0")))
	stock(&b, "issuing", supporting(everyMode, catalog.RequiresAPI(catalog.API{Group: "outside.example.io", Version: "v1", Kind: "Issuer"})))
	stock(&b, "modern", needingKube("1.31.2"), needingKube("1.40.0"))
	b.AddPackage(catalog.PackageSpec{Name: "aging", DefaultChannel: "stable"})
	b.AddChannel(catalog.ChannelSpec{Package: "aging", Name: "stable", Entries: []catalog.EntrySpec{{Name: "aging.v1"}, {Name: "aging.v2", Replaces: "aging.v1"}}})
	b.AddBundle(catalog.BundleSpec{Package: "aging", Name: "aging.v1", Version: "1.0.0", Image: "registry.example/bundle:1", InstallModes: everyMode})
	b.AddBundle(catalog.BundleSpec{Package: "aging", Name: "aging.v2", Version: "2.0.0", Image: "registry.example/bundle:1", MinKubeVersion: "1.40.0"})
	stock(&b, "future", needingKube("1.40.0"))
	stock(&b, "sloppy", needingKube("1.20"))
	stock(&b, "vague", catalog.BundleSpec{})
	stock(&b, "capped", capped, capped, plain)
	stock(&b, "garbled", supporting(everyMode, catalog.RequiresPackage("plain", "soon")), plain)
	stock(&b, "skippy", plain, plain)
	b.AddChannel(catalog.ChannelSpec{Package: "skippy", Name: "fast", Entries: []catalog.EntrySpec{{Name: "skippy.v1"}, {Name: "skippy.v2", Skips: []string{"skippy.v1"}}}})
	stock(&b, "client", supporting(everyMode, catalog.RequiresPackage("skippy", ">=1.0.0")))
	stock(&b, "pinned", plain, plain)
	b.AddChannel(catalog.ChannelSpec{Package: "pinned", Name: "twin", Entries: []catalog.EntrySpec{{Name: "pinned.v1"}}})
	return []catalog.View{{ID: catalog.ID{Namespace: "olm", Name: "main"}, Snapshot: b.Build()}}
}

// in writes an object, as a cluster has it, of NAMESPACE/NAME or of a name in shop.
func in(kind, name, metadata, rest string) string {
	namespace, base, found := strings.Cut(name, "/")
	if !found {
		namespace, base = "shop", name
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s, uid: u, %s}, %s}\n", apiVersionOf(kind), kind, base, namespace, metadata, rest)
}

func baseOf(name string) string { return name[strings.Index(name, "/")+1:] }

func groupIn(namespace string, targets ...string) string {
	return in("OperatorGroup", namespace+"/g", "", "spec: {targetNamespaces: ["+strings.Join(targets, ", ")+"]}")
}

// following writes a subscription that is named after its package.
func following(name, channel, status string) string {
	return in("Subscription", name, "", fmt.Sprintf("spec: {name: %s, channel: %s, source: main, sourceNamespace: olm}, status: {%s}", baseOf(name), channel, status))
}

func manual(name, status string) string {
	return following(name, "stable, installPlanApproval: Manual", status)
}

// csvOf writes the CSV named PKG.vN, which replaces the one before.
func csvOf(name, status string, properties ...catalog.Property) string {
	pkg, number, _ := strings.Cut(baseOf(name), ".v")
	list := []string{fmt.Sprintf(`{"type": "olm.package", "value": {"packageName": %q, "version": "%s.0.0"}}`, pkg, number)}
	for _, p := range properties {
		list = append(list, fmt.Sprintf(`{"type": %q, "value": %s}`, p.Type, p.Value))
	}
	return in("ClusterServiceVersion", name, `annotations: {operatorframework.io/properties: '{"properties": [`+strings.Join(list, ", ")+`]}'}`,
		fmt.Sprintf("spec: {version: %s.0.0, replaces: %s.v%c}, status: {%s}", number, pkg, number[0]-1, status))
}

func sourceIn(name, state string) string {
	return in("CatalogSource", name, "", "spec: {sourceType: grpc, address: 'catalog.invalid:1'}, status: {connectionState: {lastObservedState: "+state+"}}")
}

func crdStoring(pkg, versions string) string {
	return fmt.Sprintf("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%s.example.io}, "+
		"spec: {group: %[1]s.example.io, names: {kind: Widget}}, status: {storedVersions: [%s]}}\n", pkg, versions)
}

// findingCase is a cluster, and the findings that it must give, in order.
type findingCase struct {
	objects []string
	options kube.FindingOptions
	edit    func(*resolver.Request)
	// Each is the start of a summary, and then after ... any parts of the rest, which ends in $.
	want []string
}

func summary(f finding.Finding) string {
	s := fmt.Sprintf("%s/%s %s %s", f.Namespace, f.Subscription, f.Severity, f.Code)
	if f.Consequence {
		s += " (follows)"
	}
	s = strings.TrimPrefix(s, "shop/") + ": " + f.Message + " => " + f.Next
	if f.Action.Remedy != nil {
		s += " [" + string(f.Action.Remedy.Kind) + "]"
	}
	if f.Action.Kubectl != nil {
		s += " $ " + strings.Join(f.Action.Kubectl, " ")
	}
	return s
}

func (c findingCase) findings(t *testing.T) []finding.Finding {
	t.Helper()
	objects := readManifests(t, c.objects...)
	for _, err := range objects.Errors() {
		t.Log(err)
	}
	var resolutions []kube.Resolution
	views := stockroom()
	for _, namespace := range objects.Namespaces() {
		request := objects.Request(namespace, views, "olm")
		if c.edit != nil {
			c.edit(&request)
		}
		resolutions = append(resolutions, kube.Resolution{Request: request})
	}
	findings, err := objects.Findings(t.Context(), resolutions, c.options)
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// checkFindings compares the findings that pass the filter.
func checkFindings(t *testing.T, cases map[string]findingCase, filter func(finding.Finding) bool) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, f := range c.findings(t) {
				if f.Message == "" || f.Next == "" {
					t.Errorf("%+v lacks a message or a next step", f)
				}
				if f.Cause.Kind == "" && f.Code != finding.NotChecked || strings.Contains(f.Next, "kubectl") {
					t.Errorf("%+v lacks a cause, or has a command in its text", f)
				}
				if filter(f) {
					got = append(got, summary(f))
				}
			}
			same := len(got) == len(c.want)
			for i := 0; same && i < len(got); i++ {
				parts := strings.Split(c.want[i], "...")
				same = strings.HasPrefix(got[i], parts[0])
				for _, part := range parts[1:] {
					same = same && strings.Contains(got[i]+"$", part)
				}
			}
			if !same {
				t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
			}
		})
	}
}

func checked(f finding.Finding) bool { return f.Code != finding.NotChecked }
