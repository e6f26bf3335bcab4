# Debian packages, listed by topic in mk/packages/. INSTALL_PACKAGES=no leaves the system alone.
INSTALL_PACKAGES ?= yes
install_packages  = $(if $(filter yes,$(INSTALL_PACKAGES)),@sh mk/packages.sh $(1))

.PHONY: build-packages test-packages lint-packages
build-packages:
	$(call install_packages,mk/packages/build.txt)

test-packages:
	$(call install_packages,$(filter-out %/lint.txt,$(wildcard mk/packages/*.txt)))

lint-packages:
	$(call install_packages,$(wildcard mk/packages/*.txt))
