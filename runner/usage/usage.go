// Package usage follows the tool calls and model calls of agents, and adds up what they used.
package usage

import "viewport/runner/feed"

// Changed is published, with the run's id, when a run's calls or its account have changed.
const Changed feed.Kind = "usage"
