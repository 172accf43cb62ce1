PREFIX ?= /usr/local
DESTDIR ?=
PYTHON ?= python3
PROFILE ?= release
CARGO_TARGET_DIR ?= target

built := $(abspath $(CARGO_TARGET_DIR))
tools := $(basename $(notdir $(wildcard tools/okf-*.rs)))
version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
package = okf-tools-$(version)-$(shell uname -m)-$(shell uname -s | tr A-Z a-z)
scripts := .ci/run examples/demo examples/executors/* examples/recipes/parallel-llm \
	tests/live/run tests/live/model-servers tools/lib/setup/src/templates/pre-commit.sh

# The tools that the demo runs, and not those that it only speaks of.
demo_tools = $(sort $(filter $(tools),$(shell grep -v '^ *say ' examples/demo | grep -o 'okf-[a-z]*')))

# Recipes read these from the environment, so that no path is taken for shell syntax.
export SOURCES PREFIX DESTDIR DATA

.PHONY: build demo test test-live lint man install dist bench

build: ## The release binaries
	cargo build --profile $(PROFILE) --locked

demo: ## The writer's loop and the checks on the example, or an import of your own SOURCES=dir
	cargo build --locked --no-default-features --features documents,site $(demo_tools:%=--bin %) \
		$${SOURCES:+--features grammars --bin okf-code}
	@rm -rf "$(built)/demo"
	@PATH="$(built)/debug:$$PATH" examples/demo "$(built)/demo" "$$SOURCES"

test: ## Every test that needs only Rust, a C compiler, make and git
	cargo test --locked --workspace

test-live: node_modules ## The tests that need PostgreSQL, dbt, DuckDB, Chromium, model servers, GNU parallel and Spark
	PYTHON="$(PYTHON)" tests/live/run

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

lint: node_modules
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	shellcheck $(scripts)
	npm run --silent lint
	ruff check --no-cache --line-length 120 examples tests
	ruff format --no-cache --line-length 120 --check examples tests
	mypy --strict --ignore-missing-imports --cache-dir "$(built)/mypy" examples/recipes tests/bench

man: ## Write the roff pages again, from the help texts and the topics
	OKF_WRITE_MAN=1 cargo test --locked --workspace --test tools manual::roff

install: build ## Binaries, man pages and completions, under DESTDIR and PREFIX
	@set -e; top="$$DESTDIR$$PREFIX"; share="$$top/share"; \
	mkdir -p "$$top/bin" "$$share/man" "$$share/bash-completion/completions" \
		"$$share/zsh/site-functions" "$$share/fish/vendor_completions.d"; \
	cp -R man/man1 man/man5 man/man7 "$$share/man"; \
	for tool in $(tools); do \
		install -m 755 "$(built)/$(PROFILE)/$$tool" "$$top/bin"; \
		"$$top/bin/$$tool" --generate bash > "$$share/bash-completion/completions/$$tool"; \
		"$$top/bin/$$tool" --generate zsh > "$$share/zsh/site-functions/_$$tool"; \
		"$$top/bin/$$tool" --generate fish > "$$share/fish/vendor_completions.d/$$tool.fish"; \
	done; \
	echo "installed $(words $(tools)) tools in $$top/bin"

dist: ## A tarball of all that, with the examples
	rm -rf "$(built)/dist"
	$(MAKE) install PROFILE=dist DESTDIR= PREFIX="$(built)/dist/$(package)"
	cp -R README.md CHANGELOG.md LICENSE examples "$(built)/dist/$(package)"
	tar -C "$(built)/dist" -czf "$(built)/dist/$(package).tar.gz" "$(package)"
	@echo "$(built)/dist/$(package).tar.gz"

BENCH ?= peers
bench: build ## The benchmarks named in BENCH, on DATA=dir: see okf-figures(7)
	PATH="$(built)/$(PROFILE):$$PATH" $(PYTHON) -B tests/bench/main.py $(BENCH)
