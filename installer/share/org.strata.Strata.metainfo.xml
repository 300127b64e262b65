<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.strata.Strata</id>
  <name>Strata</name>
  <summary>Build, train and compare neural networks</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Strata is a desktop workbench for neural networks. Drop in your own photos, scans, tables or text lines, press
      Train, and watch the curves. Then edit the layers, and compare models by size and by result.
    </p>
    <ul>
      <li>Networks in one, two and three dimensions, and templates that train at once</li>
      <li>Runs that resume exactly, and say in plain words what goes wrong</li>
      <li>Sweeps, cross-validation and side-by-side comparison</li>
      <li>ONNX models and TensorBoard logs, in and out</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.strata.Strata.desktop</launchable>
  <provides>
    <binary>strata</binary>
    <binary>strata-cli</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
