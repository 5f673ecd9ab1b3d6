package kube_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func dumped(edits ...string) string {
	return strings.NewReplacer(edits...).Replace(
		billing("shop}", "shop, uid: u, creationTimestamp: '2026-01-01T00:00:00Z'}", "spec:", "status: {installedCSV: ' kept'}, spec:"))
}

func TestLaterInputIsApplied(t *testing.T) {
	const kept, fast = subscribedLine + " kept", "shop/billing: ledger/fast kept"
	noChannel, onlyChannel := billing("channel: stable, ", ""), billing(ledgerSpec, "spec: {channel: fast}")
	lastApplied := func(spec string) string {
		return dumped("uid: u", `uid: u, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": `+spec+`}'}`)
	}
	must := func(compliance, object string) string {
		return configurationPolicy("remediationAction: enforce, " + objectTemplate(compliance, object))
	}
	for name, c := range map[string]struct{ inputs, want []string }{
		"the same":             {[]string{dumped(), billing()}, []string{kept}},
		"an edit":              {[]string{dumped(), billing("stable", "fast")}, []string{fast}},
		"an edit with a wish":  {[]string{dumped(), billing("stable", "fast", "spec:", "status: {state: AtLatestKnown}, spec:")}, []string{fast}},
		"a dump with no UID":   {[]string{dumped("uid: u, ", ""), billing("stable", "fast")}, []string{fast}},
		"a later dump":         {[]string{dumped(), dumped("kept", "new")}, []string{subscribedLine + " new"}},
		"a field is dropped":   {[]string{lastApplied(`{"channel": "stable"}`), noChannel}, []string{"shop/billing: ledger/ kept"}},
		"another's field":      {[]string{lastApplied(`{"name": "ledger"}`), noChannel}, []string{kept}},
		"a patch":              {[]string{dumped(), onlyChannel}, []string{fast}},
		"musthave":             {[]string{dumped(), must("musthave", noChannel)}, []string{kept}},
		"musthave comes first": {[]string{must("musthave", onlyChannel) + "\n---\n" + dumped()}, []string{fast}},
		"musthave on manifest": {[]string{billing(), must("musthave", billing("stable", "fast"))}, []string{"shop/billing: ledger/fast"}},
		"musthave twice":       {[]string{must("musthave", noChannel), must("musthave", billing())}, []string{subscribedLine}},
		"mustonlyhave":         {[]string{dumped(), must("mustonlyhave", noChannel)}, []string{"shop/billing: ledger/ kept"}},
		"mustnothave":          {[]string{dumped(), must("mustnothave", noChannel)}, nil},
		"mustnothave another":  {[]string{dumped(), must("mustnothave", onlyChannel)}, []string{kept}},
		"mustnothave informs":  {[]string{dumped(), policy("remediationAction: inform, ", must("mustnothave", noChannel))}, []string{kept}},
		"operator policy": {[]string{dumped("billing", "ledger"), operatorPolicy("subscription: {name: ledger, channel: fast}")},
			[]string{"shop/ledger: ledger/fast kept"}},
		"policies that disagree": {[]string{must("musthave", billing()), must("musthave", billing("stable", "fast"))}, []string{"shop/billing: ledger/fast",
			"warning Redefined b:1: Subscription shop/billing differs in spec.channel from its definition in a:1; only this later one is checked"}},
		"the dump comes last": {[]string{billing("stable", "fast"), dumped()}, []string{kept,
			"warning Redefined b:1: Subscription shop/billing differs in spec.channel from its definition in a:1; only this later one is checked"}},
	} {
		var objects kube.Objects
		for i, input := range c.inputs {
			if err := objects.Read(t.Context(), string(rune('a'+i)), strings.NewReader(input)); err != nil {
				t.Fatal(name, err)
			}
		}
		if diff := cmp.Diff(c.want, outcome(&objects)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		for _, s := range objects.Subscriptions("shop") {
			if strings.Contains(c.inputs[0], "uid: u") && (s.UID != "u" || s.CreationTimestamp.IsZero()) {
				t.Errorf("%s: its UID is %q, and it was created %v", name, s.UID, s.CreationTimestamp)
			}
		}
	}
}

func TestMustHaveAddsToAList(t *testing.T) {
	objects := readManifests(t, manifest("CatalogSource", "c", "spec: {sourceType: grpc, image: i, secrets: [a, b]}"),
		configurationPolicy(objectTemplate("musthave", manifest("CatalogSource", "c", "spec: {secrets: [b, c]}"))))
	if spec := objects.CatalogSpecs()[0]; spec.Image != "i" || !cmp.Equal(spec.Secrets, []string{"a", "b", "c"}) {
		t.Errorf("got %+v", spec)
	}
}

func TestTwoUIDsAreTwoClusters(t *testing.T) {
	objects := readManifests(t, dumped()+"\n", billing())
	err := objects.Read(t.Context(), "other.yaml", strings.NewReader(dumped("uid: u", "uid: v")))
	if err == nil || !strings.HasPrefix(err.Error(), "other.yaml: line 1: Subscription shop/billing has another UID than in in.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAManifestIsForEditing(t *testing.T) {
	ref := finding.Reference{Kind: "Subscription", Namespace: "shop", Name: "billing"}
	if at, ok := readManifests(t, dumped()).Manifest(ref); ok {
		t.Errorf("the dump is to be edited at %s", at)
	}
	if at, _ := readManifests(t, dumped()+"\n", billing()).Manifest(ref); at.String() != "in.yaml:3" {
		t.Errorf("the manifest is to be edited at %s", at)
	}
}

func TestImageSetsAreKeptWhole(t *testing.T) {
	const saved = "# Mine.\r\nkind: ImageSetConfiguration\r\nmirror: {}\r\n---\r\nkind: ImageSetConfiguration\r\n"
	var objects kube.Objects
	err := objects.ReadFolder(t.Context(), kube.Folder{FS: tree(map[string]string{"set.yaml": saved})})
	if got := objects.ImageSets(); err != nil || len(got) != 1 || got[0].Position.String() != "set.yaml:2" || string(got[0].Text) != saved || outcome(&objects) != nil {
		t.Errorf("got %v, %v and %q", got, err, outcome(&objects))
	}
}
