package runbook

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/route"
)

// Data is the output that scripts read. Fields may be added, never changed.
type Data struct {
	Complete   bool             `json:"complete"`
	Versions   []string         `json:"versions"`
	Reach      string           `json:"reach,omitempty"`
	Gaps       []report.Finding `json:"gaps,omitempty"`
	Findings   []report.Finding `json:"findings,omitempty"`
	Namespaces []routeData      `json:"namespaces"`
	Extensions []routeData      `json:"extensions,omitempty"`
	Catalogs   []catalogData    `json:"catalogs,omitempty"`
	Unchecked  []string         `json:"installModesNotChecked,omitempty"`
	Saving     int              `json:"minimalWouldSave,omitempty"`
}

type routeData struct {
	Cluster        string         `json:"cluster,omitempty"`
	Namespace      string         `json:"namespace,omitempty"`
	Extension      string         `json:"name,omitempty"`
	Feasible       bool           `json:"feasible"`
	Message        string         `json:"message,omitempty"`
	Reach          string         `json:"reach,omitempty"`
	ManualApproval bool           `json:"manualApproval,omitempty"`
	Provisional    []string       `json:"provisional,omitempty"`
	Stops          []obstacleData `json:"stops,omitempty"`
	Switches       []switchData   `json:"switches"`
	Approvals      []approvalData `json:"approvals,omitempty"`
	Arrivals       []effectData   `json:"arrivals,omitempty"`
}

type switchData struct {
	effectData
	Subscription string `json:"subscription,omitempty"`
	Package      string `json:"package"`
	Channel      string `json:"channel"`
	Unstable     bool   `json:"unstable,omitempty"`
	After        int    `json:"afterApprovals,omitempty"`
	Latest       string `json:"latest"`
	Why          string `json:"why"`
	editData
}

type approvalData struct {
	At      string   `json:"at"`
	Bundles []string `json:"bundles"`
	Why     string   `json:"why,omitempty"`
	editData
}

type catalogData struct {
	Cluster   string `json:"cluster,omitempty"`
	Catalog   string `json:"catalog"`
	At        string `json:"at"`
	Image     string `json:"image,omitempty"`
	Automatic bool   `json:"automatic,omitempty"`
	editData
}

type editData struct {
	Command string `json:"command,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
}

type effectData struct {
	At    string            `json:"at"`
	Steps [][]report.Change `json:"steps,omitempty"`
	Held  []obstacleData    `json:"held,omitempty"`
}

type obstacleData struct {
	Subscription string       `json:"subscription,omitempty"`
	At           string       `json:"at"`
	Reason       finding.Code `json:"reason"`
	Message      string       `json:"message"`
	Next         string       `json:"next,omitempty"`
}

// Data returns what -o json and -o yaml print.
func (b *Runbook) Data() Data {
	d := Data{
		Complete: b.Complete(), Versions: b.versions, Reach: b.reach(), Namespaces: []routeData{}, Saving: b.approvals - b.fewest,
		Gaps: b.options.JSON(finding.Gaps(b.findings)), Findings: b.options.JSON(slices.DeleteFunc(slices.Clone(b.findings), finding.Finding.IsGap)),
	}
	for _, c := range b.clusters {
		for _, r := range c.Routes {
			if r.Extension != "" {
				d.Extensions = append(d.Extensions, b.routeData(c, r))
				continue
			}
			d.Namespaces = append(d.Namespaces, b.routeData(c, r))
			if len(r.Steps()) > 0 && c.input.Objects.InstallModeRule(r.Namespace) == nil && !slices.Contains(d.Unchecked, r.Namespace) {
				d.Unchecked = append(d.Unchecked, r.Namespace)
			}
		}
		for i := 1; i < len(c.Versions); i++ {
			for _, moved := range c.moved(i) {
				d.Catalogs = append(d.Catalogs, catalogData{
					c.input.Name, moved.id.String(), c.Versions[i], moved.Image, moved.Automatic, b.editData(c, moved.edit),
				})
			}
		}
	}
	return d
}

func (b *Runbook) routeData(c cluster, r *route.Route) routeData {
	d := routeData{
		Cluster: c.input.Name, Namespace: r.Namespace, Extension: r.Extension, Feasible: len(r.Stops) == 0, Reach: r.Reach,
		ManualApproval: r.Extension == "" && c.Report.IsManual(r.Namespace), Provisional: slice.Map(r.Provisional, catalog.ID.String),
		Stops: slice.Map(r.Stops, obstacleDataOf), Switches: []switchData{},
	}
	if !d.Feasible {
		sentences := slice.Map(r.Stops, func(stop finding.Finding) string {
			return operator(r, stop.Subscription) + " has no route to " + stop.Version + ": " + stop.Message
		})
		d.Message = strings.Join(append(sentences, wordReach(r.Stops, r.Reach, c.Versions[0])), ". ")
	}
	for _, stage := range r.Stages {
		if len(stage.Arrival.Steps)+len(stage.Arrival.Held) > 0 {
			d.Arrivals = append(d.Arrivals, effectDataOf(stage.Version, stage.Arrival))
		}
		for _, s := range stage.Switches {
			d.Switches = append(d.Switches, switchData{
				effectDataOf(stage.Version, s.Effect), s.Subscription, s.Package, s.Channel.Name(), s.Unstable, s.After, s.Latest, s.Why,
				b.editData(c, c.switchEdit(r, s)),
			})
		}
		for _, a := range stage.Approvals {
			changes := slices.Concat(a.Effect.Steps...)
			approval := approvalData{At: stage.Version, Bundles: slice.Map(changes, func(c resolver.Change) string { return c.Bundle.Name() }), Why: a.Why}
			if r.Extension != "" {
				approval.editData = b.editData(c, c.pinEdit(r, changes[0]))
			}
			d.Approvals = append(d.Approvals, approval)
		}
	}
	return d
}

func (b *Runbook) editData(c cluster, e edit) editData {
	return editData{b.options.Command(c.input.Name, e.kubectl), e.file.File, e.file.Line}
}

func effectDataOf(version string, effect route.Effect) effectData {
	return effectData{version, slice.Map(effect.Steps, report.Changes), slice.Map(effect.Held, obstacleDataOf)}
}

func obstacleDataOf(f finding.Finding) obstacleData {
	return obstacleData{f.Subscription, f.Version, f.Code, f.Message, f.Next}
}
