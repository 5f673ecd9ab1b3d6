package route_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/route"
)

func TestExtensionsRoutes(t *testing.T) {
	capped := channel{pkg: "hub", name: "v1", version: "1.0.0", properties: maxOpenShift("4.18")}
	v0 := channel{pkg: "hub", name: "v0", version: "0.9.0"}
	v1 := channel{pkg: "hub", name: "v1", version: "1.0.0"}
	v2 := channel{pkg: "hub", name: "v2", version: "2.0.0", from: "1.0.0"}
	v3 := channel{pkg: "hub", name: "v3", version: "3.0.0", from: "2.0.0"}
	nightly := channel{pkg: "hub", name: "nightly", version: "3.1.0", from: "1.0.0"}
	needy := channel{pkg: "hub", name: "v2", version: "2.0.0", from: "1.0.0", properties: requires("db", ">=1.0.0")}
	misnamed := channel{pkg: "hub", name: "V_2", version: "2.0.0", from: "1.0.0"}
	for name, c := range map[string]struct {
		catalogs [][]channel
		channels []string
		version  string
		unbound  bool
		options  route.Extensions
		want     []string
	}{
		"it blocks the cluster":           {catalogs: [][]channel{{capped}, {capped}}, want: []string{"4.19: stops: BlocksClusterUpgrade"}},
		"its own upgrade lifts the block": {catalogs: [][]channel{{capped, v2}, {v2}}, want: []string{"4.18: gets hub.v2.0.0"}},
		"a switch does": {
			catalogs: [][]channel{{capped, v2}, {v2}}, channels: []string{"v1"}, want: []string{"4.18: to v2, unstable false"},
		},
		"two stable switches beat an unstable one": {
			catalogs: [][]channel{{capped, v2, nightly}, {v3, nightly}}, channels: []string{"v1"},
			want: []string{"4.18: to v2, unstable false", "4.19: to v3, unstable false"},
		},
		"an unstable channel is marked": {
			catalogs: [][]channel{{capped, nightly}, {v3, nightly}}, channels: []string{"v1"}, want: []string{"4.18: to nightly, unstable true"},
		},
		"or avoided": {
			catalogs: [][]channel{{capped, nightly}, {v3, nightly}}, channels: []string{"v1"}, options: route.Extensions{Request: extension.Request{AvoidChannels: []string{"night*"}}},
			want: []string{"4.19: stops: BlocksClusterUpgrade"},
		},
		"its CRD refuses the channel's name": {
			catalogs: [][]channel{{capped, misnamed}, {misnamed}}, channels: []string{"v1"}, want: []string{"4.19: stops: BlocksClusterUpgrade"},
		},
		"OLM v1 refuses the upgrade": {catalogs: [][]channel{{v1}, {needy}}, want: []string{"4.19: stops: UnsupportedDependency"}},
		"the caller foresees a failure": {
			catalogs: [][]channel{{v1}, {v2}}, want: []string{"4.19: stops: StepFails"},
			options: route.Extensions{Fails: func(extension.Request, extension.Extension, extension.Verdict, string) error {
				return errors.New("it has a webhook")
			}},
		},
		"a range is respected": {catalogs: [][]channel{{capped, v2}, {v2}}, version: "1.x", want: []string{"4.19: stops: BlocksClusterUpgrade"}},
		"a pin is moved to the end": {
			catalogs: [][]channel{{capped, v2, v3}, {v2, v3}}, version: "1.0.0", want: []string{"4.18: pin hub.v2.0.0", "4.18: pin hub.v3.0.0"},
		},
		"or only as far as it must": {
			catalogs: [][]channel{{capped, v2, v3}, {v2, v3}}, version: "1.0.0", options: route.Extensions{Minimal: true}, want: []string{"4.18: pin hub.v2.0.0"},
		},
		"a pin must stay in the catalog": {
			catalogs: [][]channel{{v1}, {v2}}, version: "1.0.0", options: route.Extensions{Minimal: true}, want: []string{"4.19: pin hub.v2.0.0"},
		},
		"no switch goes back":      {catalogs: [][]channel{{capped, v0}, {v0}}, channels: []string{"v1"}, unbound: true, want: []string{"4.19: stops: BlocksClusterUpgrade"}},
		"nor does a pin":           {catalogs: [][]channel{{v1}, {v0}}, version: "1.0.0", unbound: true, want: []string{"4.19: stops: OutOfRange"}},
		"the package is withdrawn": {catalogs: [][]channel{{v1}, {v1}, nil}, want: []string{"4.20: stops: PackageNotFound"}},
	} {
		t.Run(name, func(t *testing.T) {
			versions := versionsOf(c.catalogs...)
			c.options.Request = extension.Request{
				AvoidChannels: c.options.Request.AvoidChannels,
				Catalogs:      []extension.Catalog{{View: versions[0].Catalogs[0]}},
				Extensions: []extension.Extension{{
					Name: "hub", Package: "hub", Channels: c.channels, Version: c.version, SelfCertified: c.unbound, Installed: extension.Installed{Name: "hub.v1.0.0", Version: "1.0.0"},
				}},
			}
			routes, err := route.PlanExtensions(t.Context(), versions, c.options)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, outlineExtension(routes[0])); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			for _, state := range routes[0].Histories[0] {
				path, err := extension.UpgradePath(t.Context(), state.Extension, state.Extension.Extensions[0])
				if err != nil || len(path.Steps) != len(state.Steps) {
					t.Errorf("on %s the route has the steps %v, and its state gives %v and %v", state.Version, state.Steps, path, err)
				}
			}
		})
	}
}

func outlineExtension(r *route.Route) (lines []string) {
	for _, stage := range r.Stages {
		for _, change := range slices.Concat(stage.Arrival.Steps...) {
			lines = append(lines, stage.Version+": gets "+change.Bundle.Name())
		}
		for _, s := range stage.Switches {
			lines = append(lines, fmt.Sprintf("%s: to %s, unstable %v", stage.Version, s.Channel.Name(), s.Unstable))
		}
		for _, a := range stage.Approvals {
			lines = append(lines, stage.Version+": pin "+a.Effect.Steps[0][0].Bundle.Name())
		}
	}
	for _, stop := range r.Stops {
		lines = append(lines, fmt.Sprintf("%s: stops: %s", stop.Version, stop.Code))
	}
	return lines
}
