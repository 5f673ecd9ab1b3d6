package main

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/resolver"
)

type metrics struct {
	subscriptions *prometheus.GaugeVec
	latency       prometheus.Histogram
}

func registerMetrics(contents *cache.Cache) *metrics {
	m := &metrics{
		subscriptions: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "bulkhead_subscriptions",
			Help: "Subscriptions by the outcome and reason of their latest verdict.",
		}, []string{"namespace", "outcome", "reason"}),
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name:    "bulkhead_resolution_duration_seconds",
			Help:    "Time taken to resolve one namespace.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 4, 9),
		}),
	}
	catalogState := prometheus.NewDesc("bulkhead_catalog_state", "1 for the present state and reason of each catalog.",
		[]string{"namespace", "name", "state", "reason"}, nil)
	ctrlmetrics.Registry.MustRegister(m.subscriptions, m.latency, prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for _, view := range contents.Views() {
			if health, ok := contents.Health(view.ID); ok {
				out <- prometheus.MustNewConstMetric(catalogState, prometheus.GaugeValue, 1,
					view.ID.Namespace, view.ID.Name, string(health.State), string(health.Reason))
			}
		}
	}))
	return m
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
