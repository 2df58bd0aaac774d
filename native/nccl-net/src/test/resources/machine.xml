<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x1" complete_cpuset="0x1" allowed_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" allowed_nodeset="0x1">
    <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
    <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
    <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[10-12]">
      <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[11-11]" pci_busid="0000:10:01.0" pci_type="0604 [1000:c030] [0000:0000] 00">
        <object type="PCIDev" pci_busid="0000:11:00.0" pci_type="0302 [10de:2330] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:11:01.0" pci_type="0207 [15b3:1021] [0000:0000] 00">
          <object type="OSDev" name="a0" osdev_type="3"/>
        </object>
        <object type="PCIDev" pci_busid="0000:11:02.0" pci_type="0207 [15b3:1021] [0000:0000] 00">
          <object type="OSDev" name="a1" osdev_type="3"/>
        </object>
      </object>
      <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[12-12]" pci_busid="0000:10:02.0" pci_type="0604 [1000:c030] [0000:0000] 00">
        <object type="PCIDev" pci_busid="0000:12:00.0" pci_type="1200 [1002:74a1] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:12:01.0" pci_type="1200 [1002:74a1] [0000:0000] 00"/>
        <object type="PCIDev" pci_busid="0000:12:02.0" pci_type="0207 [15b3:1021] [0000:0000] 00">
          <object type="OSDev" name="b0" osdev_type="3"/>
        </object>
        <object type="PCIDev" pci_busid="0000:12:03.0" pci_type="0207 [15b3:1021] [0000:0000] 00">
          <object type="OSDev" name="b1" osdev_type="3"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0000:10:03.0" pci_type="0300 [1a03:2000] [0000:0000] 00"/>
      <object type="PCIDev" pci_busid="0000:10:04.0" pci_type="0200 [8086:1521] [0000:0000] 00">
        <object type="OSDev" name="lo" osdev_type="2"/>
      </object>
    </object>
  </object>
</topology>
