package kube_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// running writes a namespace in which a package is installed at its first version.
func running(pkg string, more ...string) []string {
	return append([]string{ownGroup, following(pkg, "stable", "installedCSV: "+pkg+".v1"), csvOf(pkg+".v1", "phase: Succeeded")}, more...)
}

func TestTheWholeWayIsJudged(t *testing.T) {
	checkFindings(t, map[string]findingCase{
		"a later step fails, and is told once": {
			objects: running("late"), want: []string{"late error UnsupportedInstallMode: late 3.0.0 will fail, 2 upgrades from now...to channel v2, to get late 2.0.0"},
		},
		"behind a second approval": {objects: running("late", manual("late", "installedCSV: late.v1")), want: []string{"late warning UnsupportedInstallMode"}},
		"behind the first":         {objects: running("narrowing", manual("narrowing", "installedCSV: narrowing.v1")), want: []string{"narrowing error UnsupportedInstallMode"}},
		"behind a neighbour's approvals": {
			objects: running("late", manual("plain", "")), want: []string{"late warning UnsupportedInstallMode", "late warning MixedApproval"},
		},
		"a later dependency fails": {
			objects: running("growing"), want: []string{"growing error UnsupportedInstallMode: in a dependency, global 1.0.0 will fail, when a later upgrade brings it in"},
		},
		"after an upgrade that is under way": {
			objects: running("late", following("late", "stable", "installedCSV: late.v1, currentCSV: late.v2"), csvOf("late.v1", "phase: Replacing"), csvOf("late.v2", "phase: Installing")),
			want:    []string{"late error UnsupportedInstallMode: late 3.0.0 will fail:", "late warning CSVInstalling", "late note UpgradeInProgress"},
		},
		"it ends held": {objects: running("stalling"), want: []string{"stalling warning MissingDependency: it will end held: cannot upgrade stalling 2.0.0"}},
		"a cluster with this resolver keeps to a version range": {
			objects: running("late"), options: kube.FindingOptions{OwnResolver: true}, edit: func(r *resolver.Request) { r.Subscriptions[0].VersionRange = "<3.0.0" },
			want: []string{"late note OutOfRange: it will end held...late 2.0.0"},
		},
		"only what is foreseen": {
			objects: running("late", following("pinned", "stable", "installedCSV: pinned.v2"), csvOf("pinned.v2", "phase: Failed")), options: kube.FindingOptions{ForeseenOnly: true},
			want: []string{"late error UnsupportedInstallMode...=> install it where"},
		},
	}, checked)
}

func TestAdviceOnSubscriptions(t *testing.T) {
	generated := func(s string) string {
		return strings.Replace(s, "uid: u", "annotations: {olm.generated-by: install-a}", 1)
	}
	checkFindings(t, map[string]findingCase{
		"mixed approval": {objects: []string{ownGroup, manual("plain", ""), following("pinned", "stable", "")}, want: []string{"pinned warning MixedApproval"}},
		"mixed under our own resolver": {
			objects: []string{ownGroup, manual("plain", ""), following("pinned", "stable", "")}, options: kube.FindingOptions{OwnResolver: true}, want: []string{"pinned warning MixedApproval"},
		},
		"one that OLM generated":       {objects: []string{ownGroup, manual("plain", ""), generated(following("pinned", "stable, startingCSV: pinned.v1", ""))}},
		"no channel, and it stays":     {objects: []string{ownGroup, following("plain", "''", "")}},
		"no channel, and it leaves":    {objects: []string{ownGroup, following("brisk", "''", "")}, want: []string{"brisk warning LeavesDefaultChannel...in channel nightly => move...to channel stable"}},
		"a startingCSV that is passed": {objects: []string{ownGroup, following("plain", "stable, startingCSV: plain.v1", "")}, want: []string{"plain note StartingCSVIsNoPin...on to plain 2.0.0"}},
		"one at the head":              {objects: []string{ownGroup, following("plain", "stable, startingCSV: plain.v2", "")}},
		"one with Manual approval":     {objects: []string{ownGroup, following("plain", "stable, startingCSV: plain.v1, installPlanApproval: Manual", "")}},
		"one ahead of what is installed": {
			objects: running("plain", following("plain", "stable, startingCSV: plain.v2, installPlanApproval: Manual", "installedCSV: plain.v1")),
			want:    []string{"plain note StartingCSVIsNoPin...has no effect"},
		},
		"a channel that is to be avoided": {
			objects: running("narrowing"), edit: func(r *resolver.Request) { r.AvoidChannels = []string{"v*"} },
			want: []string{"narrowing error UnsupportedInstallMode...=> install it where...keep it at narrowing 1.0.0 with Manual approval"},
		},
		"a package that is not published": {objects: running("plian"), want: []string{"plian error PackageNotFound...does not publish that package => ask the publisher"}},
		"a CSV that a skipRange covers": {
			objects: []string{ownGroup, following("brisk", "nightly", ""), strings.Replace(csvOf("brisk.v0", ""), "brisk.v0", "brisk.old", 1)},
			want:    []string{"brisk error UnownedInstall...=> set status.installedCSV"},
		},
	}, checked)
}

// offering replaces the catalog's content.
func offering(b *catalog.Builder) func(*resolver.Request) {
	snapshot := b.Build()
	return func(r *resolver.Request) { r.Catalogs[0].Snapshot = snapshot }
}

func TestARemedyIsTriedWithItsLaterSwitches(t *testing.T) {
	// Only channel old leads from v1 to v2, from which stable leads to v3.
	bridged := func(last []catalog.InstallMode) func(*resolver.Request) {
		var b catalog.Builder
		b.AddPackage(catalog.PackageSpec{Name: "far", DefaultChannel: "stable"})
		for i, modes := range [][]catalog.InstallMode{everyMode, everyMode, last} {
			b.AddBundle(catalog.BundleSpec{Package: "far", Name: fmt.Sprint("far.v", i+1), Version: fmt.Sprint(i+1, ".0.0"), Image: "registry.example/bundle:1", InstallModes: modes})
		}
		b.AddChannel(catalog.ChannelSpec{Package: "far", Name: "old", Entries: []catalog.EntrySpec{{Name: "far.v1"}, {Name: "far.v2", Replaces: "far.v1"}}})
		b.AddChannel(catalog.ChannelSpec{Package: "far", Name: "stable", Entries: []catalog.EntrySpec{{Name: "far.v3", Replaces: "far.v2"}}})
		return offering(&b)
	}
	checkFindings(t, map[string]findingCase{
		"they work": {objects: running("far"), edit: bridged(everyMode), want: []string{"far warning NoUpgradePath...back to channel stable [Channel]"}},
		"they fail": {objects: running("far"), edit: bridged(onlyAllNamespaces), want: []string{"far warning NoUpgradePath...it is not enough to...far 3.0.0 will fail"}},
	}, checked)
}

func TestANamespaceHasOneBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Each resolution takes a second, on the way and in the trials of the three other channels.
		spent := func(budget time.Duration) (took, left time.Duration, next string) {
			objects := readManifests(t, running("late")...)
			request := objects.Request("shop", stockroom(), "olm")
			request.Budget, request.Rules = budget, []resolver.Rule{func(*catalog.Bundle) error { time.Sleep(time.Second); return nil }}
			resolutions, start := []kube.Resolution{{Request: request}}, time.Now()
			findings, err := objects.Findings(t.Context(), resolutions, kube.FindingOptions{OwnResolver: true, Steps: true})
			if err != nil {
				t.Fatal(err)
			}
			return time.Since(start), resolutions[0].Request.Budget, findings[0].Next
		}
		took, left, next := spent(time.Hour)
		if took == 0 || took+left != time.Hour || !strings.Contains(next, "channel v2") {
			t.Errorf("it took %v of an hour, left %v, and found %q", took, left, next)
		}
		if short, _, next := spent(time.Second); short >= took || strings.Contains(next, "channel v2") {
			t.Errorf("with its budget spent it went on for %v, and found %q", short, next)
		}
	})
}

func TestStepsAreTheRequestsOwn(t *testing.T) {
	objects := readManifests(t, running("late")...)
	for _, test := range []struct {
		versionRange string
		ask          bool
		want         int // -1 if the way is not followed
	}{{"", false, 3}, {"<3.0.0", false, -1}, {"<3.0.0", true, 1}} {
		resolutions := []kube.Resolution{{Request: objects.Request("shop", stockroom(), "olm")}}
		resolutions[0].Request.Subscriptions[0].VersionRange = test.versionRange
		if _, err := objects.Findings(t.Context(), resolutions, kube.FindingOptions{Steps: test.ask}); err != nil {
			t.Fatal(err)
		}
		if r := resolutions[0]; (r.Final == nil) != (test.want < 0) || len(r.Steps) != max(test.want, 0) || r.Result == nil || r.Stock == nil {
			t.Errorf("%+v: got %+v", test, r)
		}
	}
}

// pullFunc stands in for a registry of bundle images.
type pullFunc func(image string) ([][]byte, error)

func (f pullFunc) PullBundle(_ context.Context, image string) ([][]byte, error) { return f(image) }

func TestSelectorsAreComparedAtEachUpgrade(t *testing.T) {
	// Each version's selector is the letter at its place, and ! is an image that cannot be pulled.
	withSelectors := func(letters string, pulled *[]string, objects []string, want ...string) findingCase {
		var b catalog.Builder
		b.AddPackage(catalog.PackageSpec{Name: "scale", DefaultChannel: "stable"})
		var entries []catalog.EntrySpec
		for i := range letters {
			entries = append(entries, catalog.EntrySpec{Name: fmt.Sprint("scale.v", i+1), Replaces: fmt.Sprint("scale.v", i)})
			b.AddBundle(catalog.BundleSpec{Package: "scale", Name: entries[i].Name, Version: fmt.Sprint(i+1, ".0.0"), Image: fmt.Sprint("registry.example/scale:", i+1), InstallModes: everyMode})
		}
		b.AddChannel(catalog.ChannelSpec{Package: "scale", Name: "stable", Entries: entries})
		return findingCase{objects: objects, edit: offering(&b), want: want, options: kube.FindingOptions{Describe: true, Puller: pullFunc(func(image string) ([][]byte, error) {
			*pulled = append(*pulled, image[len(image)-1:])
			letter := letters[image[len(image)-1]-'1']
			if letter == '!' {
				return nil, errors.New("it is gone")
			}
			return [][]byte{[]byte("{kind: ClusterServiceVersion, spec: {" + deploying(string(letter)) + "}}")}, nil
		})}}
	}
	stored := running("scale", strings.Replace(csvOf("scale.v1", ""), "spec: {", "spec: {"+deploying("b")+", ", 1))
	var ofInstall, ofStored, others []string
	checkFindings(t, map[string]findingCase{
		"none changes":           withSelectors("aaa", &others, running("scale")),
		"a new install has none": withSelectors("ab", &ofInstall, []string{ownGroup, following("scale", "stable", "")}),
		"a later one does": withSelectors("aab", &others, running("scale"),
			"scale error SelectorChanged: scale 3.0.0 will fail, 2 upgrades from now...Deployment manager...{app=a} to {app=b}...delete Deployment manager"),
		"the stored CSV counts": withSelectors("aa", &ofStored, stored, "scale error SelectorChanged: scale 2.0.0"),
		"one cannot be pulled": withSelectors("a!ab", &others, running("scale"),
			"scale error SelectorChanged: scale 4.0.0", "/ note NotChecked...selectors in scale.v2 (it is gone)"),
	}, func(f finding.Finding) bool { return checked(f) || f.Unchecked == finding.SelectorChanged })
	if ofInstall != nil || !slices.Equal(ofStored, []string{"2"}) {
		t.Errorf("it pulled %v for an install, and %v for one upgrade", ofInstall, ofStored)
	}
}

func deploying(app string) string {
	return "install: {strategy: deployment, spec: {deployments: [{name: manager, spec: {selector: {matchLabels: {app: " + app + "}}}}]}}"
}
