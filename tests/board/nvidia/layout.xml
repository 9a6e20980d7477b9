<!-- A stand-in with the shape of NVIDIA's layout. -->
<partition_layout version="01.00.0000">
    <device type="external" instance="0" sector_size="512" num_sectors="EXT_NUM_SECTORS">
        <partition name="esp" type="data">
            <size> 67108864 </size>
        </partition>
        <partition name="APP" id="1" type="data">
            <size> APPSIZE </size>
        </partition>
    </device>
</partition_layout>
