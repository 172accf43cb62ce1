# A contradiction scan on every core: make -j4 -f shards.mk WIKI=wiki SHARDS=4
# Each worker reads its share and asks the model. One editor at the end writes.

SHELL := bash -o pipefail
WIKI ?= wiki
SHARDS ?= 4
export WIKI

parts := $(foreach shard,$(shell seq $(SHARDS)),pairs.$(shard).jsonl)

.PHONY: flag $(parts)
.DELETE_ON_ERROR:

flag: $(parts)
	okf-flag -w $^

$(parts): pairs.%.jsonl:
	okf-ls --shard $*/$(SHARDS) "$$WIKI" | okf-pairs $(if $(OKF_MODEL),| okf-llm judge) > $@
