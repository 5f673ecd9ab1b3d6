package kube_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

var ownGroup = groupIn("shop", "shop")

func proposed(object string) string { return strings.Replace(object, "uid: u, ", "", 1) }

func TestFindingsOfOperatorGroups(t *testing.T) {
	plain := following("plain", "stable", "")
	selecting := func(status string) string {
		return in("OperatorGroup", "g", "", "spec: {selector: {matchLabels: {a: b}}}, status: {"+status+"}")
	}
	scoped := func(status string) string {
		return in("OperatorGroup", "g", "", "spec: {serviceAccountName: installer}, status: {"+status+"}")
	}
	checkFindings(t, map[string]findingCase{
		"one":                        {objects: []string{ownGroup, plain}},
		"none":                       {objects: []string{plain}, want: []string{"plain error NoOperatorGroup"}},
		"none in manifests":          {objects: []string{proposed(plain), groupIn("lab")}, want: []string{"plain warning NoOperatorGroup"}},
		"none anywhere in manifests": {objects: []string{proposed(plain)}},
		"none anywhere in a dump of a running operator": {objects: []string{following("plain", "stable", "installedCSV: plain.v2"), csvOf("plain.v2", "")}},
		"two, and only a CSV":                           {objects: []string{ownGroup, in("OperatorGroup", "h", "", "spec: {}"), csvOf("old.v1", "")}, want: []string{" error TooManyOperatorGroups"}},
		"a service account that OLM has not found": {
			objects: []string{scoped("namespaces: ['']"), plain}, want: []string{"plain error ServiceAccountMissing...ServiceAccount installer"},
		},
		"one that it has":            {objects: []string{scoped("namespaces: [''], serviceAccountRef: {name: installer}"), plain}},
		"one that it has not sought": {objects: []string{scoped(""), plain}},
		"new targets that a running operator does not support": {
			objects: []string{
				in("OperatorGroup", "g", "", "spec: {}, status: {namespaces: [shop]}"),
				in("ClusterServiceVersion", "old.v1", "", "spec: {installModes: [{type: OwnNamespace, supported: true}]}, status: {phase: Succeeded}"),
			},
			want: []string{" error UnsupportedInstallMode: installed old.v1 will fail...AllNamespaces"},
		},
		"none could be listed": {objects: []string{plain}, options: kube.FindingOptions{Unlisted: []string{"OperatorGroup"}}},
		"the shipped one":      {objects: []string{following("operators/global", "stable", ""), following("openshift-operators/global", "stable", "")}},
		"a second beside the shipped one": {
			objects: []string{proposed(groupIn("operators")), following("operators/plain", "stable", "")},
			want:    []string{"operators/plain warning TooManyOperatorGroups"},
		},
		"two, with no change": {
			objects: []string{ownGroup, in("OperatorGroup", "h", "", "spec: {}"), following("plain", "stable", "installedCSV: plain.v2"), csvOf("plain.v2", "")},
			want:    []string{`plain error TooManyOperatorGroups..."g" and "h"`},
		},
		"a selector's targets are in the status": {
			objects: []string{selecting("namespaces: [a, b]"), following("global", "stable", "")},
			want:    []string{"global error UnsupportedInstallMode...targets a and b...MultiNamespace"},
		},
		"a selector that matches nothing": {
			objects: []string{selecting("lastUpdated: '2026-01-02T00:00:00Z'"), plain},
			want:    []string{"plain error UnsupportedInstallMode...matches no namespace"},
		},
		"a selector that OLM has not seen": {objects: []string{selecting(""), following("global", "stable", "")}},
	}, checked)
}

func TestFindingsOfInstallModes(t *testing.T) {
	checkFindings(t, map[string]findingCase{
		"another channel suits": {
			objects: []string{ownGroup, following("narrowing", "stable", "")},
			want:    []string{"narrowing error UnsupportedInstallMode: narrowing 2.0.0 will fail...=> move subscription \"narrowing\" to channel v1, to get narrowing 1.0.0"},
		},
		"no channel whose way passes through a failure": {
			objects: []string{ownGroup, following("bumpy", "v2", "installedCSV: bumpy.v1"), csvOf("bumpy.v1", "")},
			want:    []string{"bumpy error UnsupportedInstallMode...to channel v1, to stay at bumpy 1.0.0 [Channel]"},
		},
		"other targets suit": {
			objects: []string{ownGroup, following("global", "stable", "")},
			want:    []string{`global error UnsupportedInstallMode...=> make OperatorGroup "g" target all namespaces...$ -n shop patch operatorgroup g...{"selector":null,"targetNamespaces":null}`},
		},
		"fewer targets would harm a running operator": {
			objects: []string{
				groupIn("shop", "a"), following("local", "stable", ""),
				in("ClusterServiceVersion", "old.v1", "", "spec: {installModes: [{type: OwnNamespace, supported: true}]}, status: {phase: Succeeded}"),
			},
			want: []string{"local error UnsupportedInstallMode...=> install it where"},
		},
		"other targets would clash": {
			objects: []string{ownGroup, following("global", "stable", ""), following("ledger", "v1", ""), groupIn("lab", "lab"), csvOf("lab/ledger.v1", "", widgetOf("ledger", "v1"))},
			want:    []string{"global error UnsupportedInstallMode...=> install it where the OperatorGroup targets all"},
		},
		"a dependency's failure reaches all that need it": {
			objects: []string{ownGroup, following("suite", "stable", ""), following("plain", "stable", "")},
			want:    []string{"suite error UnsupportedInstallMode: in a dependency, global 1.0.0 will fail"},
		},
		"a subscribed dependency is the root": {
			objects: []string{ownGroup, following("app", "stable", ""), following("global", "stable", "")},
			want:    []string{"app error UnsupportedInstallMode (follows)", "global error UnsupportedInstallMode: global 1.0.0"},
		},
		"what is installed is not foreseen": {objects: []string{ownGroup, following("global", "stable", "installedCSV: global.v1"), csvOf("global.v1", "")}},
		"a remedy that leads into a failure is withheld": {
			objects: []string{ownGroup, following("global", "stabel", "")},
			want:    []string{"global error ChannelNotFound...=> correct spec.channel; it is not enough to...global 1.0.0 will fail"},
		},
		"a remedy that holds is offered": {
			objects: []string{ownGroup, following("plain", "stabel", "")},
			want:    []string{`plain error ChannelNotFound...=> move subscription "plain" to channel stable`},
		},
	}, checked)
}

func TestFindingsOfAPIs(t *testing.T) {
	ledger, rival := following("ledger", "v1", ""), csvOf("lab/ledger.v1", "", widgetOf("ledger", "v1"))
	static := func(namespace, apis, target string) string {
		return in("OperatorGroup", namespace+"/g", "annotations: {olm.providedAPIs: '"+apis+"'}", "spec: {staticProvidedAPIs: true, targetNamespaces: ["+target+"]}")
	}
	clash := []string{"ledger error APIOwnedElsewhere...ledger.v1 in namespace lab already provides Widget"}
	checkFindings(t, map[string]findingCase{
		"apart":                  {objects: []string{ownGroup, ledger, groupIn("lab", "lab"), rival}},
		"theirs is global":       {objects: []string{ownGroup, ledger, groupIn("lab"), rival}, want: clash},
		"ours is global":         {objects: []string{groupIn("shop"), ledger, groupIn("lab", "x"), rival}, want: clash},
		"a common target":        {objects: []string{groupIn("shop", "x"), ledger, groupIn("lab", "x", "y"), rival}, want: clash},
		"a group covers its own": {objects: []string{groupIn("shop", "x"), ledger, groupIn("lab", "shop"), rival}, want: clash},
		"another version":        {objects: []string{ownGroup, following("ledger", "stable", ""), groupIn("lab"), rival}},
		"the loser holds nothing": {objects: []string{
			ownGroup, ledger, groupIn("lab"), csvOf("lab/ledger.v1", "phase: Failed, reason: InterOperatorGroupOwnerConflict", widgetOf("ledger", "v1")),
		}, want: []string{"lab/ error CSVFailed"}},
		"two changes": {
			objects: []string{ownGroup, ledger, groupIn("lab"), following("lab/ledger", "v1", "")},
			want:    []string{"lab/ledger error APIOwnedElsewhere...in namespace shop will provide", "ledger error APIOwnedElsewhere...in namespace lab will provide"},
		},
		"the holder upgrades, and only the newcomer fails": {
			objects: []string{ownGroup, following("ledger", "v1", "installedCSV: ledger.v0"), csvOf("ledger.v0", "", widgetOf("ledger", "v1")), groupIn("lab"), following("lab/ledger", "v1", "")},
			want:    []string{"lab/ledger error APIOwnedElsewhere...already provides"},
		},
		"a static group claims it": {
			objects: []string{ownGroup, ledger, static("lab", "Widget.v1.ledger.example.io", "shop")},
			want:    []string{`ledger error APIOwnedElsewhere...OperatorGroup "g" in namespace lab claims Widget`},
		},
		"a static group elsewhere":      {objects: []string{ownGroup, ledger, static("lab", "Widget.v1.ledger.example.io", "lab")}},
		"its own static group has it":   {objects: []string{ledger, static("shop", "A.v1.b.io,Widget.v1.ledger.example.io", "shop")}},
		"its own static group lacks it": {objects: []string{ledger, static("shop", "A.v1.b.io", "shop")}, want: []string{"ledger error APIOwnedElsewhere...=> add Widget.v1.ledger.example.io"}},
		"no version is kept, with no CRD to hand": {
			objects: []string{ownGroup, following("ledger", "stable", "installedCSV: ledger.v1"), csvOf("ledger.v1", "", widgetOf("ledger", "v1"))},
			want:    []string{"ledger warning StoredVersionDropped: ledger 2.0.0 is likely to fail"},
		},
		"a stored version is kept": {objects: []string{ownGroup, ledger, crdStoring("ledger", "v1")}},
		"a stored version is dropped": {
			objects: []string{ownGroup, following("ledger", "stable", ""), crdStoring("ledger", "v1, v2")},
			want:    []string{"ledger error StoredVersionDropped...drops v1 from CRD widgets.ledger.example.io...=> migrate the Widget objects"},
		},
	}, checked)
}

func TestFindingsOfVersions(t *testing.T) {
	kube134 := kube.FindingOptions{KubeVersion: "v1.34.3-eks-1"}
	withRule := func(r *resolver.Request) {
		rule, _ := resolver.MinKubeVersion("1.34.3")
		r.Rules = append(r.Rules, rule)
	}
	capped := csvOf("capped.v1", "", stockroom()[0].Snapshot.Package("capped").Bundle("capped.v1").Properties()[1])
	checkFindings(t, map[string]findingCase{
		"OLM takes the bundle that our rule passes over": {
			objects: []string{ownGroup, following("modern", "stable", "")}, options: kube134, edit: withRule,
			want: []string{"modern error KubeVersion: modern 2.0.0 will fail...1.40.0...to channel v1"},
		},
		"the verdict follows from that": {
			objects: []string{ownGroup, following("future", "stable", "")}, options: kube134, edit: withRule,
			want: []string{"future error KubeVersion...=> upgrade the cluster", "future error Ineligible (follows)"},
		},
		"OLM ignores a version range": {
			objects: []string{ownGroup, csvOf("modern.v1", ""), strings.Replace(following("modern", "stable", "installedCSV: modern.v1"), "uid: u", "annotations: {bulkhead/version-range: 1.x}", 1)},
			options: kube134,
			want:    []string{"modern error KubeVersion", "modern note OutOfRange...stock OLM will take modern 2.0.0 regardless"},
		},
		"only an older bundle runs here": {
			objects: []string{ownGroup, following("aging", "stable", "")}, options: kube134,
			want: []string{`aging error KubeVersion...=> give subscription "aging" the startingCSV aging.v1 and Manual approval`},
		},
		"a startingCSV is the cause": {
			objects: []string{ownGroup, following("bumpy", "stable, startingCSV: bumpy.v2", "")},
			want:    []string{"bumpy error UnsupportedInstallMode...=> remove the startingCSV...bumpy 3.0.0", "bumpy note StartingCSVIsNoPin"},
		},
		"two numbers fail on any cluster": {objects: []string{ownGroup, following("sloppy", "stable", "")}, want: []string{"sloppy error KubeVersion...not three numbers"}},
		"OpenShift implies Kubernetes": {
			objects: []string{ownGroup, following("modern", "v1", "")}, options: kube.FindingOptions{OpenShiftVersion: "4.17.9"},
			want: []string{"modern error KubeVersion...the cluster has 1.30"},
		},
		"a block that only a later channel clears": {
			objects: []string{ownGroup, following("capped", "v1", "installedCSV: capped.v1"), capped}, options: kube.FindingOptions{OpenShiftVersion: "4.18.3"},
			want: []string{"capped warning BlocksClusterUpgrade...4.19...to channel stable, to get capped 3.0.0", "capped note NewerChannel...offers 2.0.0"},
		},
		"a block that upgrades clear": {
			objects: []string{ownGroup, following("capped", "stable", "installedCSV: capped.v1"), capped}, options: kube.FindingOptions{OpenShiftVersion: "4.18"},
		},
		"a block that only approvals clear": {
			objects: []string{ownGroup, manual("capped", "installedCSV: capped.v1"), capped}, options: kube.FindingOptions{OpenShiftVersion: "4.18"},
			want: []string{"capped warning BlocksClusterUpgrade: capped 1.0.0...=> upgrade it as far as capped 3.0.0"},
		},
		"a block with no subscription": {
			objects: []string{capped}, options: kube.FindingOptions{OpenShiftVersion: "4.18"}, want: []string{" warning BlocksClusterUpgrade...=> it has no Subscription"},
		},
		"no block yet": {objects: []string{ownGroup, following("capped", "v1", "")}, options: kube.FindingOptions{OpenShiftVersion: "4.17"}},
		"a newer channel that would fail": {
			objects: []string{ownGroup, following("narrowing", "v1", "installedCSV: narrowing.v1"), csvOf("narrowing.v1", "")},
			want:    []string{"narrowing note NewerChannel...=> stay on this channel...narrowing 2.0.0 will fail"},
		},
	}, checked)
}

func TestForeseeGivesTheSameFailuresAsRules(t *testing.T) {
	objects := readManifests(t, ownGroup, groupIn("lab"), csvOf("lab/ledger.v1", "", widgetOf("ledger", "v1")), crdStoring("ledger", "v1"), following("bare/plain", "stable", ""))
	foresee, snapshot := objects.Foresee(), stockroom()[0].Snapshot
	for _, test := range []struct{ namespace, bundle, want string }{
		{"shop", "plain.v1", ""},
		{"shop", "global.v1", "install mode OwnNamespace"},
		{"lab", "global.v1", ""},
		{"shop", "ledger.v1", "in namespace lab already provides"},
		{"shop", "ledger.v2", "drops v1"},
		{"bare", "plain.v1", "no OperatorGroup"},
		{"unknown", "global.v1", ""},
	} {
		pkg, _, _ := strings.Cut(test.bundle, ".")
		err := foresee(test.namespace)(snapshot.Package(pkg).Bundle(test.bundle))
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestForeseeLeavesOutAcceptedCodes(t *testing.T) {
	objects := readManifests(t, in("OperatorGroup", "g", "", "spec: {serviceAccountName: a, targetNamespaces: [shop]}, status: {namespaces: [shop]}"))
	var accepted []finding.Code
	for range 3 {
		if failure, ok := errors.AsType[kube.Failure](objects.Foresee(accepted...)("shop")(stockroom()[0].Snapshot.Package("global").Bundle("global.v1"))); ok {
			accepted = append(accepted, failure.Code)
		}
	}
	if want := []finding.Code{finding.UnsupportedInstallMode, finding.ServiceAccountMissing}; !slices.Equal(accepted, want) {
		t.Errorf("got %v, want %v", accepted, want)
	}
}

func TestInstallModeRuleMakesTheResolverPassOver(t *testing.T) {
	objects := readManifests(t, ownGroup, following("narrowing", "stable", ""))
	request := objects.Request("shop", stockroom(), "olm")
	request.Rules = []resolver.Rule{objects.InstallModeRule("shop"), objects.InstallModeRule("unknown")}
	result, err := resolver.Resolve(t.Context(), request)
	if err != nil || result.Subscriptions[0].Bundle.Name() != "narrowing.v1" {
		t.Errorf("got %+v, %v", result, err)
	}
}
