# The wiki's daily jobs. Each is one pipeline: read it, copy it, change it.
# Set OKF_MODEL (such as ollama:qwen3) to put a model in the loop; see okf-llm(1).

SHELL := bash -o pipefail
WIKI ?= wiki
SOURCES ?= sources
INDEX_TOKENS ?= 2000
# More flags for okf-chunk and okf-llm, such as --budget 500 or --max-cost 1.
CHUNK_FLAGS ?=
LLM_FLAGS ?=

# Recipes read these from the environment, so that no path is ever taken for shell syntax.
export WIKI SOURCES OKF_MODEL
model = $(if $(OKF_MODEL),| okf-llm $(1) $(LLM_FLAGS))

.PHONY: status ingest gate import index scan refresh audit check
.NOTPARALLEL:

status: ## What is there, and what needs rereading
	@okf-pack --toc --budget 400 "$$WIKI"
	@okf-stale "$$WIKI"

ingest: gate import index scan ## Take in new and changed sources

gate:
	okf-lint --only contradiction-unresolved "$$WIKI"

import:
	okf-chunk --root "$$WIKI" $(CHUNK_FLAGS) "$$SOURCES" $(call model,extract) | okf-ground $(call model,write) | okf-draft | okf-apply

index: ## Write the indexes
	okf-index --budget $(INDEX_TOKENS) -w "$$WIKI"

scan: ## Look for contradictions in every page that is not committed yet
	okf-ls --since HEAD "$$WIKI" | okf-pairs $(call model,judge) | okf-flag -w

refresh: ## Re-pin moved claims; with a model, repair stale ones
	okf-claims --where 'any(.evidence[]; .state == "moved")' "$$WIKI" | okf-pin --moved -w
	$(if $(OKF_MODEL),okf-claims --evidence --where '.state == "stale"' "$$WIKI" $(call model,repair) | okf-pin -w)

audit: ## Ask a model whether the evidence supports each claim
	okf-claims --evidence "$$WIKI" | okf-llm audit $(LLM_FLAGS) | okf-flag -w

check: ## Fail on an error, an outdated index or a claim that has lost its evidence
	okf-lint "$$WIKI"
	okf-index --fail --format paths "$$WIKI"
	okf-claims --where '.state == "stale" or .state == "unresolved"' --fail "$$WIKI"
