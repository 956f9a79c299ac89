<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bayesdec">
    <comment>BayesDec scenario</comment>
    <sub-class-of type="application/json"/>
    <icon name="bayesdec"/>
    <glob pattern="*.bayesdec"/>
  </mime-type>
</mime-info>
