package checkreport

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/printer"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

type extensionData struct {
	Cluster      string           `json:"cluster,omitempty"`
	Name         string           `json:"name"`
	Namespace    string           `json:"namespace,omitempty"`
	Subscription string           `json:"subscription,omitempty"`
	Outcome      string           `json:"outcome"`
	Installed    string           `json:"installed,omitempty"`
	Bundle       string           `json:"bundle,omitempty"`
	Catalog      string           `json:"catalog,omitempty"`
	Reason       string           `json:"reason,omitempty"`
	Message      string           `json:"message"`
	Provisional  []string         `json:"provisional,omitempty"`
	Deprecations []string         `json:"deprecations,omitempty"`
	Steps        []string         `json:"steps,omitzero"`
	Findings     []report.Finding `json:"findings,omitempty"`
}

func (c Cluster) extension(e kube.Extension) finding.Subject {
	return finding.Subject{Cluster: c.Cluster.Name, Extension: e.Name}
}

func (a *Answer) extensionData(c Cluster, e kube.Extension) extensionData {
	v := e.Path.First()
	d := extensionData{
		Cluster: c.Cluster.Name, Name: e.Name, Namespace: e.Namespace, Subscription: e.Subscription, Outcome: string(v.Outcome),
		Installed: v.Installed.Name, Bundle: report.NameOf(v.Bundle), Reason: string(v.Reason), Message: v.Message,
		Provisional: slice.Map(v.Provisional, catalog.ID.String), Deprecations: slice.Map(v.Deprecations, catalog.Deprecation.String),
		Findings: a.options.Inside(a.about[c.extension(e)]),
	}
	if v.Bundle != nil {
		d.Catalog = v.Catalog.String()
	}
	if c.Options.Path {
		d.Steps = slice.Map(e.Path.Steps, func(step extension.Verdict) string { return step.Bundle.Name() })
	}
	return d
}

// wordStep gives "ledger 2.5.0 -> 2.6.0", or "ledger 2.6.0" if nothing is replaced.
func wordStep(v extension.Verdict) string {
	if v.Outcome != resolver.OutcomeUpgrade {
		return text.Bundle(v.Bundle)
	}
	return v.Bundle.Package() + " " + v.Installed.Version + " -> " + text.Version(v.Bundle)
}

// extensionChanges are the installs and upgrades that nothing stops, and the subscriptions that can move.
func (a *Answer) extensionChanges(c Cluster) (entries []report.Entry) {
	for _, e := range c.Extensions {
		v, subject := e.Path.First(), c.extension(e)
		if v.Bundle == nil || a.hasError(subject) || !v.Changes() && e.Subscription == "" {
			continue
		}
		label, message := strings.ToLower(string(v.Outcome)), wordStep(v)+" (from "+v.Catalog.String()
		if len(v.Provisional) > 0 {
			message += "; provisional without " + text.List(slice.Map(v.Provisional, catalog.ID.String), "and", 3)
		}
		if e.Subscription != "" {
			label, message = "movable", message+"; in place of subscription "+e.Namespace+"/"+e.Subscription
		}
		entries = append(entries, report.Remark(subject, label, message+")"))
	}
	return entries
}

// extensionRemarks are deprecations, and answers that a failed catalog leaves in doubt.
func extensionRemarks(c Cluster) (entries []report.Entry) {
	for _, e := range c.Extensions {
		v := e.Path.First()
		messages := slice.Map(v.Deprecations, catalog.Deprecation.String)
		if v.Outcome == resolver.OutcomeUpToDate && len(v.Provisional) > 0 {
			messages = append(messages, v.Message)
		}
		for _, message := range messages {
			entries = append(entries, report.Remark(c.extension(e), string(resolver.SeverityNote), message))
		}
	}
	return entries
}

func writeExtensionSteps(p *printer.Page, path *extension.Path) {
	for i, step := range path.Steps {
		p.Paragraph(wordStep(step), printer.Label(printer.Faint, fmt.Sprintf("  step %d: ", i+1)))
	}
}

// writeMigration prints the ClusterCatalogs and ClusterExtensions of the subscriptions that can move.
func (a *Answer) writeMigration(p *printer.Page, c Cluster) {
	comment := func(words string) { p.Line(printer.Plain, "# "+words) }
	begin := func() {
		if p.Line(printer.Plain, "---"); c.Cluster.Name != "" {
			comment("cluster " + c.Cluster.Name)
		}
	}
	extensions, catalogs := c.Movable()
	for _, manifest := range catalogs {
		begin()
		manifest = manifest.DeepCopy()
		image, _, _ := unstructured.NestedString(manifest.Object, "spec", "source", "image", "ref")
		if image == "" {
			comment("Its image is not known: fill in spec.source.image.ref.")
		}
		_ = unstructured.SetNestedField(manifest.Object, redact.Location(image), "spec", "source", "image", "ref") // the field is there
		p.YAML(manifest)
	}
	for _, e := range extensions {
		begin()
		comment("In place of subscription " + e.Namespace + "/" + e.Subscription + ".")
		comment("First create its serviceAccount, with the right to install all that the bundle holds.")
		for _, f := range a.about[c.extension(e)] {
			if f.Severity != resolver.SeverityNote {
				comment(string(f.Severity) + ": " + f.Message)
			}
		}
		if e.Installed.Name != "" && len(e.Path.Steps) > 0 {
			comment("A new extension goes straight to its best version. To take every upgrade, set its version to " + e.Installed.Version + " until that is installed.")
		}
		p.YAML(e.Manifest)
	}
	for _, e := range c.Extensions {
		if i := slices.IndexFunc(a.about[c.extension(e)], finding.Finding.IsGap); i >= 0 && e.Subscription != "" {
			comment("Left out: " + e.Namespace + "/" + e.Subscription + " [" + string(a.about[c.extension(e)][i].Code) + "]")
		}
	}
}
