package cli

import (
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/report"
	"github.com/bulkhead/bulkhead/internal/slice"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/route"
)

type itineraryReport struct {
	Versions   []string      `json:"versions"`
	Reach      string        `json:"reach,omitempty"`
	Namespaces []routeReport `json:"namespaces"`
	Unchecked  []string      `json:"installModesNotChecked,omitempty"`
}

type routeReport struct {
	Namespace      string           `json:"namespace"`
	Feasible       bool             `json:"feasible"`
	Message        string           `json:"message,omitempty"`
	Reach          string           `json:"reach,omitempty"`
	ManualApproval bool             `json:"manualApproval,omitempty"`
	Provisional    []string         `json:"provisional,omitempty"`
	Stops          []obstacleReport `json:"stops,omitempty"`
	Switches       []switchReport   `json:"switches"`
	Arrivals       []sequelReport   `json:"arrivals,omitempty"`
}

type switchReport struct {
	sequelReport
	Subscription string `json:"subscription"`
	Package      string `json:"package"`
	Channel      string `json:"channel"`
	Latest       string `json:"latest"`
	Why          string `json:"why"`
	Command      string `json:"command"`
}

type sequelReport struct {
	At    string            `json:"at"`
	Steps [][]report.Change `json:"steps,omitempty"`
	Held  []obstacleReport  `json:"held,omitempty"`
}

type obstacleReport struct {
	Subscription string `json:"subscription,omitempty"`
	At           string `json:"at"`
	Reason       string `json:"reason"`
	Message      string `json:"message"`
}

func (it *itinerary) report() itineraryReport {
	return itineraryReport{it.versions, it.reach(), slice.Map(it.routes, it.reportRoute), it.unchecked()}
}

func (it *itinerary) reportRoute(r *route.Route) routeReport {
	report := routeReport{
		Namespace: r.Namespace, Feasible: len(r.Stops) == 0, Reach: r.Reach, ManualApproval: it.manual(r.Namespace),
		Provisional: slice.Map(r.Provisional, catalog.ID.String), Stops: slice.Map(r.Stops, reportObstacle), Switches: []switchReport{},
	}
	if !report.Feasible {
		stops := stopsOf(r)
		sentences := slice.Map(stops, func(s stop) string { return s.words(it.versions[0]) })
		report.Message = strings.Join(append(sentences, wordReach(stops, r.Reach, it.versions[0])), ". ")
	}
	for _, stage := range r.Stages {
		if len(stage.Arrival.Steps)+len(stage.Arrival.Held) > 0 {
			report.Arrivals = append(report.Arrivals, reportSequel(stage.Version, stage.Arrival))
		}
		for _, s := range stage.Switches {
			report.Switches = append(report.Switches, switchReport{
				reportSequel(stage.Version, s.Effect), s.Subscription, s.Package, s.Channel.Name(), s.Latest, s.Why, it.patchCommand(r.Namespace, s),
			})
		}
	}
	return report
}

func reportSequel(version string, effect route.Effect) sequelReport {
	return sequelReport{version, slice.Map(effect.Steps, report.Changes), slice.Map(effect.Held, reportObstacle)}
}

func reportObstacle(o finding.Finding) obstacleReport {
	return obstacleReport{o.Subscription, o.Version, string(o.Code), o.Message}
}
