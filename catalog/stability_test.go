package catalog_test

import (
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
)

func TestUnstableChannels(t *testing.T) {
	var b catalog.Builder
	b.AddPackage(catalog.PackageSpec{Name: "p", DefaultChannel: "alpha"})
	b.AddChannel(catalog.ChannelSpec{Package: "p", Name: "alpha"})
	p := b.Build().Package("p")
	for name, want := range map[string]bool{
		"alpha": false, "": false, "stable": false, "latest": false, "device": false, "knowledge": false, "source": false,
		"beta": true, "candidate-v2.1": true, "3.0-rc1": true, "Tech_Preview": true, "v1alpha1": true, "unstable": true,
	} {
		if p.Unstable(name) != want {
			t.Errorf("%q: Unstable is %t", name, !want)
		}
	}
	if !p.LeavesStable("alpha", "beta") || p.LeavesStable("nightly", "beta") || p.LeavesStable("nightly", "stable") {
		t.Error("only a move from a stable channel to an unstable one leaves stability")
	}
}
