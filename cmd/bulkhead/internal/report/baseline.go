package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// earlier is any command's report, or a namespace, subscription or extension in one.
type earlier struct {
	Cluster, Namespace, Name              string
	Findings, Gaps, Stops                 []Finding
	Namespaces, Subscriptions, Extensions []earlier
}

// ReadBaseline returns the findings of a report that -o json or -o yaml printed.
func ReadBaseline(ctx context.Context, name string, limits catalog.Limits) (findings []finding.Finding, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	limits, reports := limits.WithDefaults(), 0
	// A report is one object, however large.
	budget := document.NewBudget(document.Limits{CatalogBytes: limits.CatalogBytes, ObjectBytes: limits.CatalogBytes, AliasBytes: limits.AliasBytes, Depth: limits.Depth})
	err = document.Walk(ctx, file, budget, func(d document.Document) error {
		var r earlier
		isReport := false
		for _, field := range []string{"namespaces", "extensions", "findings", "summary", "complete"} {
			isReport = isReport || d.Child(field).JSON != nil
		}
		if !isReport || json.Unmarshal(d.JSON, &r) != nil {
			return errNoReport
		}
		reports, findings = reports+1, append(findings, r.findings(finding.Subject{})...)
		return nil
	})
	if err == nil && reports == 0 {
		err = errNoReport
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return findings, nil
}

var errNoReport = errors.New("want a report that -o json printed")

func (e earlier) findings(s finding.Subject) (findings []finding.Finding) {
	for _, list := range [][]Finding{e.Findings, e.Gaps, e.Stops} {
		for _, f := range list {
			known := finding.Finding{Code: f.Code, Severity: f.Severity, Bundles: f.Bundles, Position: catalog.Position{File: f.File}, Subject: finding.Subject{
				Cluster: cmp.Or(f.Cluster, s.Cluster), Namespace: cmp.Or(f.Namespace, s.Namespace), Subscription: cmp.Or(f.Subscription, s.Subscription),
				Extension: cmp.Or(f.Extension, s.Extension), Package: f.Package, Channel: f.Channel,
			}}
			if f.Cause != nil {
				known.Cause = finding.Reference(*f.Cause)
			}
			findings = append(findings, known)
		}
	}
	for _, ns := range e.Namespaces {
		findings = append(findings, ns.findings(finding.Subject{Cluster: ns.Cluster, Namespace: ns.Namespace})...)
	}
	for _, subscription := range e.Subscriptions {
		findings = append(findings, subscription.findings(finding.Subject{Cluster: s.Cluster, Namespace: s.Namespace, Subscription: subscription.Name})...)
	}
	for _, extension := range e.Extensions {
		findings = append(findings, extension.findings(finding.Subject{Cluster: extension.Cluster, Extension: extension.Name})...)
	}
	return findings
}
