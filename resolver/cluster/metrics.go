package cluster

import (
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

type metrics struct {
	subscriptions, findings, agreement *prometheus.GaugeVec
	latency                            prometheus.Histogram
	catalogs                           prometheus.Collector
}

func newMetrics(contents *cache.Cache) *metrics {
	perNamespace := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, append([]string{"namespace"}, labels...))
	}
	return &metrics{
		subscriptions: perNamespace("bulkhead_subscriptions", "Subscriptions by the outcome and reason of their latest verdict.", "outcome", "reason"),
		findings:      perNamespace("bulkhead_findings", "Findings by code and severity.", "code", "severity"),
		agreement:     perNamespace("bulkhead_olm_agreement", "Subscriptions by how their verdict compares with what OLM recorded.", "agreement"),
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name:    "bulkhead_resolution_duration_seconds",
			Help:    "Time taken to resolve one namespace.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 4, 9),
		}),
		catalogs: catalogStates(contents),
	}
}

func catalogStates(contents *cache.Cache) prometheus.Collector {
	description := prometheus.NewDesc("bulkhead_catalog_state", "1 for the present state and reason of each catalog.",
		[]string{"namespace", "name", "state", "reason"}, nil)
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for _, view := range contents.Views() {
			if health, ok := contents.Health(view.ID); ok {
				out <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, 1,
					view.ID.Namespace, view.ID.Name, string(health.State), string(health.Reason))
			}
		}
	})
}

func (m *metrics) register(registry prometheus.Registerer) (err error) {
	if registry == nil {
		return nil
	}
	for _, collector := range []prometheus.Collector{m.subscriptions, m.findings, m.agreement, m.latency, m.catalogs} {
		err = errors.Join(err, registry.Register(collector))
	}
	return err
}

func (m *metrics) observe(namespace string, result *resolver.Result, took time.Duration) {
	m.subscriptions.DeletePartialMatch(prometheus.Labels{"namespace": namespace})
	for _, verdict := range result.Subscriptions {
		m.subscriptions.WithLabelValues(namespace, string(verdict.Outcome), string(verdict.Reason)).Inc()
	}
	if len(result.Subscriptions) > 0 {
		m.latency.Observe(took.Seconds())
	}
}

func (m *metrics) observeAdvice(namespace string, findings []finding.Finding, agreements []agreement) {
	m.findings.DeletePartialMatch(prometheus.Labels{"namespace": namespace})
	for _, f := range findings {
		m.findings.WithLabelValues(namespace, string(f.Code), string(f.Severity)).Inc()
	}
	m.agreement.DeletePartialMatch(prometheus.Labels{"namespace": namespace})
	for _, a := range agreements {
		m.agreement.WithLabelValues(namespace, string(a)).Inc()
	}
}
