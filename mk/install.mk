# make install, make uninstall   under PREFIX, with DESTDIR in front
# make dist                      the sources at HEAD, as $(DIST)/bendopt-VERSION.tar.gz
# make deb                       a Debian package in $(DIST)
PREFIX  ?= /usr/local
BINDIR  ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR  ?= $(DATADIR)/man
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR  ?= $(DATADIR)/zsh/site-functions
DIST    ?= $(BUILD)/dist

DEB_MAINTAINER ?= The bendopt project
DEB_ROOT        = $(DIST)/deb-root

.PHONY: install uninstall dist deb
install: $(BUILD)/bendopt $(BUILD)/bendopt.1
	install -D -m 755 $(BUILD)/bendopt '$(DESTDIR)$(BINDIR)/bendopt'
	install -D -m 644 $(BUILD)/bendopt.1 '$(DESTDIR)$(MANDIR)/man1/bendopt.1'
	install -D -m 644 packaging/bendopt.bash '$(DESTDIR)$(BASHDIR)/bendopt'
	install -D -m 644 packaging/bendopt.zsh '$(DESTDIR)$(ZSHDIR)/_bendopt'

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/bendopt' '$(DESTDIR)$(MANDIR)/man1/bendopt.1' \
	  '$(DESTDIR)$(BASHDIR)/bendopt' '$(DESTDIR)$(ZSHDIR)/_bendopt'

$(BUILD)/bendopt.1: packaging/bendopt.1 Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

dist:
	@mkdir -p $(DIST)
	git archive --prefix=bendopt-$(VERSION)/ -o $(DIST)/bendopt-$(VERSION).tar.gz HEAD

deb: $(BUILD)/bendopt $(BUILD)/bendopt.1
	rm -rf $(DEB_ROOT)
	install -d -m 755 $(DEB_ROOT) $(DEB_ROOT)/DEBIAN
	$(MAKE) install DESTDIR=$(DEB_ROOT) PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions
	strip --remove-section=.comment $(DEB_ROOT)/usr/bin/bendopt
	gzip -9n $(DEB_ROOT)/usr/share/man/man1/bendopt.1
	install -D -m 644 -t $(DEB_ROOT)/usr/share/doc/bendopt/examples examples/*
	sed -e 's/@VERSION@/$(VERSION)/' -e 's/@MAINTAINER@/$(DEB_MAINTAINER)/' \
	  -e "s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" \
	  -e "s/@LIBC@/$$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)/" \
	  -e "s/@SIZE@/$$(du -sk $(DEB_ROOT)/usr | cut -f1)/" \
	  packaging/control >$(DEB_ROOT)/DEBIAN/control
	cd $(DEB_ROOT) && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums
	chmod -R u=rwX,go=rX $(DEB_ROOT)
	dpkg-deb --root-owner-group --build $(DEB_ROOT) $(DIST)
	rm -rf $(DEB_ROOT)

TEST_NEEDS += $(BUILD)/bendopt.1
