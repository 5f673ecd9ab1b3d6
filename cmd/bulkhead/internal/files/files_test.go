package files

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

const cart = `apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: cart, namespace: shop}
spec: {name: cart, channel: stable, source: main, sourceNamespace: olm}
`

func edited(edits ...string) string { return strings.NewReplacer(edits...).Replace(cart) }

// enter writes files into a new working directory. Content that starts with "->" is a link's target.
func enter(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		err := os.MkdirAll(filepath.Dir(name), 0o700)
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			err = cmp.Or(err, os.Symlink(target, name))
		} else {
			err = cmp.Or(err, os.WriteFile(name, []byte(content), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// describe lists each variant's subscriptions, errors and findings, less the counts of what is about other things.
func describe(variants []Variant) (lines []string) {
	for _, v := range variants {
		add := func(format string, args ...any) {
			lines = append(lines, strings.TrimPrefix(v.Name+": "+fmt.Sprintf(format, args...), ": "))
		}
		for _, namespace := range v.Objects.Namespaces() {
			for _, s := range v.Objects.Subscriptions(namespace) {
				at := v.Objects.Position(finding.Reference{Kind: "Subscription", Namespace: namespace, Name: s.Name})
				add("%s/%s %s%s at %s", namespace, s.Name, s.Spec.Channel, s.Status.InstalledCSV, at)
			}
		}
		for _, err := range v.Objects.Errors() {
			add("%v", err)
		}
		for _, f := range v.Objects.InputFindings() {
			if !strings.HasPrefix(f.Cause.Kind, "Other") {
				add("%s %s %s at %s", f.Severity, f.Code, f.Cause.Kind, f.Position)
			}
		}
	}
	return lines
}

func expect(t *testing.T, r *Reader, paths []string, want ...string) []Variant {
	t.Helper()
	variants, err := r.Read(t.Context(), new(kube.Objects), paths...)
	if got := strings.Join(describe(variants), "\n"); err != nil || got != strings.Join(want, "\n") {
		t.Errorf("%q gives %v and\n%s\nwant\n%s", paths, err, got, strings.Join(want, "\n"))
	}
	return variants
}

func TestEachClusterGetsStandardInput(t *testing.T) {
	r := &Reader{Stdin: strings.NewReader(edited("stable", "fast"))}
	for _, installed := range []string{" east", " west"} {
		base := new(kube.Objects)
		dump := edited("shop}", "shop, uid: u}") + "status: {installedCSV: '" + installed + "'}"
		if err := base.Read(t.Context(), "dump", strings.NewReader(dump)); err != nil {
			t.Fatal(err)
		}
		variants, err := r.Read(t.Context(), base, "-")
		if got, want := strings.Join(describe(variants), "\n"), "shop/cart fast"+installed+" at standard input:1"; got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
		if channel := base.Subscriptions("shop")[0].Spec.Channel; channel != "stable" {
			t.Errorf("the base is now on %s", channel)
		}
	}
}

func TestLinks(t *testing.T) {
	enter(t, map[string]string{
		"git/.git/config": "", "git/repo/a/cart.yaml": cart, "git/shared/till.yaml": edited("cart", "till"), "private/safe.yaml": edited("cart", "safe"),
		"git/repo/alias": "->a", "git/repo/a/loop": "->..", "git/repo/linked": "->../shared", "git/repo/outside": "->../../private",
		"git/repo/gone": "->nowhere", "git/repo/gone.yaml": "->nowhere", "git/repo/gone.md": "->nowhere",
	})
	expect(t, &Reader{Exclude: []string{"gone"}}, []string{"git/repo"},
		"shop/cart stable at git/repo/a/cart.yaml:1", "shop/till stable at git/repo/linked/till.yaml:1",
		"error NotRead Link at git/repo/gone.yaml", "error NotRead Link at git/repo/outside")
}

func TestUnmatchedExclusions(t *testing.T) {
	enter(t, map[string]string{"repo/cart.yaml": cart, "repo/chart/till.yaml": edited("cart", "till")})
	r := &Reader{Exclude: []string{"chart/", "absent"}}
	expect(t, r, []string{"repo"}, "shop/cart stable at repo/cart.yaml:1")
	if got := r.Unmatched(); len(got) != 1 || got[0] != "absent" {
		t.Errorf("unmatched: %q", got)
	}
}

func TestWhatIsNoManifestSaysWhatIsWanted(t *testing.T) {
	for name, content := range map[string]string{
		"gzip": "\x1f\x8b\x08\x00\x00\x00", "zip": "PK\x03\x04\x14\x00", "tar": "cart.yaml" + strings.Repeat("\x00", 503) + cart,
		"prompt": "$ oc get sub -o yaml\n" + cart, "bracketed prompt": "[me@host ~]$ oc get sub -o yaml\n" + cart, "last prompt": cart + "me@host:~$\n",
	} {
		_, err := (&Reader{Stdin: strings.NewReader(content)}).Read(t.Context(), new(kube.Objects), "-")
		if err == nil || !strings.Contains(err.Error(), "unpack an archive first, and leave out a shell's prompt") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnEmptyPipeIsRefused(t *testing.T) {
	_, err := (&Reader{Stdin: strings.NewReader("")}).Read(t.Context(), new(kube.Objects), "-")
	if err == nil || !strings.Contains(err.Error(), "standard input is empty") {
		t.Errorf("got %v", err)
	}
}

func TestAnEmptyFileInAFolderIsNoFault(t *testing.T) {
	enter(t, map[string]string{"repo/cart.yaml": cart, "repo/blank.yaml": ""})
	expect(t, new(Reader), []string{"repo"}, "shop/cart stable at repo/cart.yaml:1")
}
