# The figures of docs/figures.md, on data that you supply. Run them on a quiet machine.
#
#   make bench CORPUS=dumps LABELLED=gold LINKED=gold/aida.jsonl ROLES=roles.csv PAIRS='pairs/*'
#   make bench-scale CORPUS=dumps SHARE=0.1
#
# CORPUS    Any input of `dpe run`. `bench` needs several years, and sections. The rest is optional
# LABELLED  A folder of files for `dpe evaluate tagging`
# LINKED    One such file, whose names also have an `entity`
# ROLES     A file for `dpe evaluate roles`
# PAIRS     Files for `dpe evaluate similarity`
# SHARE     Of the paper's size, to grow the corpus to
# PEERS     An environment with gensim, spaCy and en_core_web_sm. It is made if it is missing
# BENCH     Where the lakes and the grown corpus are kept

SHARE ?= 1
PEERS ?= .venv/peers
BENCH ?= bench

# A lake keeps all that it has read, so each corpus needs its own.
WORK = $(BENCH)/$(firstword $(shell printf %s "$(CORPUS)" | cksum))
PEER := $(PEERS)/bin/python
benchmark = $(BIN)/python -m benchmarks.$(1)
given = $(if $($(1)),$(call benchmark,$(2)),@echo 'Skipped $(firstword $(2)): $(1) is not set.')

ifneq ($(filter bench%,$(MAKECMDGOALS)),)
ifndef CORPUS
$(error Name the articles to measure on: make $(MAKECMDGOALS) CORPUS=FOLDER. See benchmarks/bench.mk)
endif
endif

.PHONY: bench bench-scale bench-lake

bench: $(PEER) bench-lake
	$(call benchmark,runs "$(CORPUS)")
	$(call benchmark,ingest "$(CORPUS)")
	$(call given,LABELLED,tagging fast "$(CORPUS)" "$(LABELLED)" $(PEER))
	$(call given,LABELLED,tagging cascade "$(CORPUS)" "$(LABELLED)")
	$(if $(LINKED),,@echo 'Skipped B-cubed in linking: LINKED is not set.')
	$(call benchmark,linking $(WORK)/lake --top 200 $(if $(LINKED),--gold "$(LINKED)"))
	$(call benchmark,counting $(WORK)/lake)
	$(call benchmark,solver $(WORK)/lake)
	$(call given,ROLES,embeddings $(WORK)/lake "$(ROLES)" --pairs $(PAIRS) --gensim $(PEER))
	$(call benchmark,findings $(WORK)/lake $(if $(ROLES),--roles "$(ROLES)"))
	$(call benchmark,queries $(WORK)/lake --gensim $(PEER))
	$(call benchmark,explorer $(WORK)/lake)

bench-scale: $(PEER) bench-lake
	rm -rf $(WORK)/grown $(WORK)/grown-lake
	$(call benchmark,grow $(WORK)/lake $(WORK)/grown --share $(SHARE))
	$(call benchmark,scale $(WORK)/grown $(WORK)/grown-lake --spacy $(PEER))
	$(call benchmark,queries $(WORK)/grown-lake --gensim $(PEER))
	$(call benchmark,explorer $(WORK)/grown-lake)
	$(call benchmark,executors $(WORK)/grown-lake)

bench-lake: install
	$(BIN)/dpe run "$(CORPUS)" --lake $(WORK)/lake

# spaCy imports click, but its conda package does not ask for it.
$(PEER):
	@command -v micromamba >/dev/null || command -v conda >/dev/null || \
		{ echo 'Install micromamba or conda, or set PEERS. See benchmarks/bench.mk.' >&2; exit 1; }
	"$$(command -v micromamba || command -v conda)" create --quiet --yes --prefix $(abspath $(PEERS)) \
		--override-channels -c conda-forge python=3.11 gensim spacy click spacy-model-en_core_web_sm
