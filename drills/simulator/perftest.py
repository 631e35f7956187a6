REPORT = """\
                    RDMA_Write BW Test
 Dual-port       : OFF          Device         : {device}
 Link type       : IB
------------------------------------------------------------------------------
 #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]
 {size}    5000           {gbps:.2f}             {gbps:.2f}               {mpps:.6f}
------------------------------------------------------------------------------
"""
MESSAGE_BYTES = 8 * 2**20


def write_bandwidth_report(device: str, gbps: float) -> str:
    """What ib_write_bw would print, for the demo."""
    return REPORT.format(device=device, size=MESSAGE_BYTES, gbps=gbps, mpps=gbps * 1000 / 8 / MESSAGE_BYTES)
