# `make app` builds app from app.bend, with bendopt between Bend and clang.
SOURCES      := $(wildcard *.bend)
BENDOPTFLAGS ?=

%: %.bend $(SOURCES)
	bendopt $< -o $@ $(BENDOPTFLAGS)
