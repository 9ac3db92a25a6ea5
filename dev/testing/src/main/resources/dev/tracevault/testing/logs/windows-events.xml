<?xml version="1.0" encoding="utf-8"?>
<Events>
<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'>
  <System><Provider Name='Microsoft-Windows-Security-Auditing'/><EventID>4625</EventID>
  <TimeCreated SystemTime='2025-03-09T08:00:00.1234567Z'/><EventRecordID>70</EventRecordID><Computer>dc1.example.com</Computer></System>
  <EventData>
  <Data Name='TargetUserName'>zoë</Data>
  <Data Name='TargetDomainName'>EXAMPLE</Data>
  <Data Name='Status'>0xC000006D</Data>
  <Data Name='SubStatus'>0xc000006a</Data>
  <Data Name='LogonType'>3</Data>
  <Data Name='IpAddress'>192.0.2.9</Data>
  <Data Name='IpPort'>0</Data></EventData>
  </Event>
<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'>
  <System><Provider Name='Microsoft-Windows-Security-Auditing'/><EventID>4624</EventID>
  <TimeCreated SystemTime='2025-03-09T08:00:01.1234567Z'/><EventRecordID>71</EventRecordID><Computer>dc1.example.com</Computer></System>
  <EventData>
  <Data Name='TargetUserName'>ann</Data>
  <Data Name='TargetDomainName'>EXAMPLE</Data>
  <Data Name='LogonType'>10</Data>
  <Data Name='IpAddress'>192.0.2.9</Data>
  <Data Name='IpPort'>50000</Data></EventData>
  </Event>
<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'>
  <System><Provider Name='Microsoft-Windows-Security-Auditing'/><EventID>4771</EventID>
  <TimeCreated SystemTime='2025-03-09T08:00:02.1234567Z'/><EventRecordID>72</EventRecordID><Computer>dc1.example.com</Computer></System>
  <EventData>
  <Data Name='TargetUserName'>bo</Data>
  <Data Name='Status'>0x18</Data>
  <Data Name='IpAddress'>::ffff:192.0.2.8</Data>
  <Data Name='IpPort'>50001</Data></EventData>
  </Event>
<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'>
  <System><Provider Name='Microsoft-Windows-Security-Auditing'/><EventID>4776</EventID>
  <TimeCreated SystemTime='2025-03-09T08:00:03.1234567Z'/><EventRecordID>73</EventRecordID><Computer>dc1.example.com</Computer></System>
  <EventData>
  <Data Name='TargetUserName'>cy</Data>
  <Data Name='Status'>0x00000000</Data>
  <Data Name='Workstation'>DESK7</Data></EventData>
  </Event>
<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'>
  <System><Provider Name='Microsoft-Windows-Security-Auditing'/><EventID>4634</EventID>
  <TimeCreated SystemTime='2025-03-09T08:00:04.1234567Z'/><EventRecordID>74</EventRecordID><Computer>dc1.example.com</Computer></System>
  <EventData>
  <Data Name='TargetUserName'>ann</Data></EventData>
  </Event>
</Events>
