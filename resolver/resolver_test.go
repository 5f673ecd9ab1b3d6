package resolver_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/resolver"
)

var mainCatalog = catalog.ID{Namespace: "olm", Name: "main"}

// addChain adds a package whose channel runs from version 1.0.0 to 1.(count-1).0.
func addChain(b *catalog.Builder, pkg string, count int, properties func(minor int) []catalog.Property) {
	channel, previous := catalog.ChannelSpec{Package: pkg, Name: "stable"}, ""
	for minor := range count {
		spec := catalog.BundleSpec{Package: pkg, Name: fmt.Sprintf("%s.v1.%d.0", pkg, minor), Version: fmt.Sprintf("1.%d.0", minor), Image: "registry.example/bundle"}
		if properties != nil {
			spec.Properties = properties(minor)
		}
		b.AddBundle(spec)
		channel.Entries, previous = append(channel.Entries, catalog.EntrySpec{Name: spec.Name, Replaces: previous}), spec.Name
	}
	b.AddPackage(catalog.PackageSpec{Name: pkg, DefaultChannel: "stable"})
	b.AddChannel(channel)
}

func needing(pkg, versions string) func(int) []catalog.Property {
	return func(int) []catalog.Property { return []catalog.Property{catalog.RequiresPackage(pkg, versions)} }
}

func subscribedTo(b *catalog.Builder, packages ...string) resolver.Request {
	request := resolver.Request{Catalogs: []catalog.View{{ID: mainCatalog, Snapshot: b.Build()}}}
	for _, pkg := range packages {
		request.Subscriptions = append(request.Subscriptions, resolver.Subscription{Name: pkg, Package: pkg, Catalog: mainCatalog})
	}
	return request
}

func resolveAndCheck(t *testing.T, request resolver.Request) *resolver.Result {
	t.Helper()
	result, err := resolver.Resolve(t.Context(), request)
	if err == nil {
		err = oracle.CheckResult(request, result)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// wantExplanation checks that the long form is short and has each of the phrases.
func wantExplanation(t *testing.T, request resolver.Request, subscription string, phrases ...string) {
	t.Helper()
	e, err := resolver.Explain(t.Context(), request, subscription)
	if err != nil {
		t.Fatal(err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(e.String(), phrase) || strings.Count(e.String(), "\n") >= 15 || len(e.Verdict.Message) > 256 {
			t.Errorf("want at most 15 lines with %q, got:\n%s", phrase, e)
		}
	}
}

func TestCatalogErrorsUnwrap(t *testing.T) {
	cause := &net.DNSError{Name: "vendor.example", UnwrapErr: context.DeadlineExceeded}
	var b catalog.Builder
	addChain(&b, "gauge", 1, nil)
	request := subscribedTo(&b, "gauge")
	request.Catalogs[0].Err, request.Catalogs[0].Stale = errors.New("refused"), true
	request.Catalogs = append(request.Catalogs, catalog.View{ID: catalog.ID{Namespace: "olm", Name: "vendor"}, Err: cause})
	result := resolveAndCheck(t, request)
	stale, failed := result.CatalogErrors[0], result.CatalogErrors[1]
	if dns, _ := errors.AsType[*net.DNSError](failed); dns != cause || !errors.Is(failed, context.DeadlineExceeded) || failed.Reason != catalog.ReasonTimeout || failed.Stale {
		t.Errorf("the failed catalog's error is %+v", failed)
	}
	if !stale.Stale || result.Subscriptions[0].Outcome != resolver.OutcomeInstall {
		t.Errorf("a stale catalog gives %+v and %s", stale, result.Subscriptions[0].Message)
	}
	request.Catalogs[0].Stale = false
	if v := resolveAndCheck(t, request).Subscriptions[0]; v.Reason != resolver.ReasonCatalogUnavailable || v.Awaiting != mainCatalog {
		t.Errorf("a snapshot that comes with an error was used: %s", v.Message)
	}
}

func TestMalformedRequests(t *testing.T) {
	view, installed := catalog.View{Snapshot: new(catalog.Snapshot)}, resolver.Installed{Bundle: catalog.NewBundle(catalog.BundleSpec{Name: "a"}, catalog.Limits{})}
	for name, request := range map[string]resolver.Request{
		"policy":                {OnOutage: "skip"},
		"empty view":            {Catalogs: []catalog.View{{}}},
		"repeated catalog":      {Catalogs: []catalog.View{view, {Snapshot: view.Snapshot, Priority: 1}}},
		"repeated subscription": {Subscriptions: []resolver.Subscription{{Name: "a"}, {Name: "a"}}},
		"nil bundle":            {Installed: []resolver.Installed{{}}},
		"repeated bundle":       {Installed: []resolver.Installed{installed, installed}},
	} {
		if _, err := resolver.Resolve(t.Context(), request); !errors.Is(err, resolver.ErrInvalidRequest) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := resolver.Explain(t.Context(), resolver.Request{}, "absent"); !errors.Is(err, resolver.ErrInvalidRequest) {
		t.Errorf("explaining an unknown subscription: got %v", err)
	}
}

func TestCancellationIsAnErrorNotAVerdict(t *testing.T) {
	var b catalog.Builder
	addChain(&b, "app", 1, needing("lib", ">=1.0.0"))
	addChain(&b, "lib", 1, nil)
	request := subscribedTo(&b, "app")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request.Rules = []resolver.Rule{func(b *catalog.Bundle) error {
		if b.Package() == "lib" {
			cancel()
		}
		return nil
	}}
	if result, err := resolver.Resolve(ctx, request); result != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v and %v", result, err)
	}
}

func TestLongChannel(t *testing.T) {
	const length = 10_000
	var b catalog.Builder
	addChain(&b, "long", length, nil)
	addChain(&b, "alike", 300, needing("absent", ">=1.0.0"))
	addChain(&b, "lockstep", 1200, func(minor int) []catalog.Property { return needing("base", fmt.Sprintf("1.%d.0", minor+1))(0) })
	addChain(&b, "base", 1201, nil)
	request := subscribedTo(&b, "alike", "lockstep", "base", "long")
	long := request.Catalogs[0].Snapshot.Package("long")
	request.Subscriptions[2].StartingCSV, request.Subscriptions[2].Created = "base.v1.0.0", time.Unix(1, 0)
	wantExplanation(t, request, "alike", "alike 1.0.0 to 1.299.0 (300 bundles) require absent >=1.0.0")
	wantExplanation(t, request, "lockstep", "lockstep 1.1199.0 requires base 1.1200.0", "(1199 bundles) cannot be installed either")

	request.Subscriptions = request.Subscriptions[3:]
	request.Installed = []resolver.Installed{{Bundle: long.Bundle("long.v1.9000.0")}}
	path, err := resolver.UpgradePath(t.Context(), request)
	if err != nil || len(path.Steps) != 999 || path.Final.Subscriptions[0].Outcome != resolver.OutcomeUpToDate {
		t.Errorf("the path has %d steps, with error %v", len(path.Steps), err)
	}
}

func TestDeepChain(t *testing.T) {
	const depth = 1000
	link := func(i int) string { return fmt.Sprintf("link%d", i) }
	chain := func(b *catalog.Builder) {
		for i := range depth {
			addChain(b, link(i), 2, needing(link(i+1), ">=1.0.0"))
		}
	}
	var b catalog.Builder
	chain(&b)
	wantExplanation(t, subscribedTo(&b, link(0)), link(0), "link0 1.0.0 and 1.1.0 require link1", "more lines", "link999 1.0.0 and 1.1.0 require link1000")

	chain(&b)
	addChain(&b, link(depth), 1, nil)
	groups := resolveAndCheck(t, subscribedTo(&b, link(0))).Groups()
	if len(groups) != 1 || len(groups[0]) != depth+1 || groups[0][0].Bundle.Package() != link(depth) {
		t.Errorf("got %d groups, want one of the whole chain, deepest first", len(groups))
	}
}

func TestGeneratedNamesAreUnused(t *testing.T) {
	var b catalog.Builder
	addChain(&b, "app", 1, needing("lib", ">=1.0.0"))
	addChain(&b, "lib", 1, nil)
	request := subscribedTo(&b, "app")
	const usual = "lib-stable-main-olm"
	if name := resolveAndCheck(t, request).Changes[1].NewSubscription; name != usual {
		t.Errorf("got %q, want %q", name, usual)
	}
	request.Subscriptions[0].Name = usual
	if name := resolveAndCheck(t, request).Changes[1].NewSubscription; !strings.HasPrefix(name, usual+"-") {
		t.Errorf("with %q taken, got %q", usual, name)
	}
	request.Subscriptions = append(request.Subscriptions, resolver.Subscription{Name: "blocked", Package: "lib"})
	if name := resolveAndCheck(t, request).Changes[1].NewSubscription; name != "" {
		t.Errorf("a package that has a subscription got another, %q", name)
	}
}

func TestMisleadingRangesAreRefused(t *testing.T) {
	var b catalog.Builder
	addChain(&b, "gauge", 4, nil)
	request := subscribedTo(&b, "gauge")
	for versions, want := range map[string]string{
		"<1.3.0": "gauge.v1.2.0", " >= 1.0.0 != 1.3.0\n": "gauge.v1.2.0", "1.1.x || 9.x": "gauge.v1.1.0",
		"^1.x": "", "~1.2.x": "", "1.x.x": "", ">=v1.x": "", "! 1.3.0": "", "1.0.0 - 1.2.0": "", ">=1.0.0 <": "", "!=1.3.x": "", "1.0": "",
	} {
		request.Subscriptions[0].VersionRange = versions
		result, err := resolver.Resolve(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		if v := result.Subscriptions[0]; (v.Reason == resolver.ReasonInvalidSubscription) != (want == "") || want != "" && v.Bundle.Name() != want {
			t.Errorf("%q: got %q, want bundle %q", versions, v.Message, want)
		}
	}
}

func TestReadyRules(t *testing.T) {
	kube, errKube := resolver.MinKubeVersion("v1.34.3+k3s1")
	openShift, errOpenShift := resolver.MaxOpenShiftVersion("5.0.2")
	if _, bad := resolver.MinKubeVersion("latest"); errKube != nil || errOpenShift != nil || bad == nil {
		t.Fatal(errKube, errOpenShift, bad)
	}
	for version, allowed := range map[string]bool{"": true, "1.34.3-0": true, "v1.9": true, "1.34.4": false, "new": false} {
		if err := kube(catalog.NewBundle(catalog.BundleSpec{MinKubeVersion: version}, catalog.Limits{})); (err == nil) != allowed {
			t.Errorf("minKubeVersion %q: got %v", version, err)
		}
	}
	for values, allowed := range map[string]bool{``: true, `5.0`: true, `"4.23"`: true, `"4.22"`: false, `"5.1.1"`: false, `""`: false, `5.1 5.2`: false} {
		var spec catalog.BundleSpec
		for value := range strings.FieldsSeq(values) {
			spec.Properties = append(spec.Properties, catalog.Property{Type: "olm.maxOpenShiftVersion", Value: []byte(value)})
		}
		if err := openShift(catalog.NewBundle(spec, catalog.Limits{})); (err == nil) != allowed {
			t.Errorf("olm.maxOpenShiftVersion %s: got %v", values, err)
		}
	}
}
