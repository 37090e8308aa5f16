"""Accounting records for tests, laid out by the makers' manuals."""

T0 = 1_700_000_000


def sge(
    id=1,
    user="ada",
    name="run.sh",
    host="n01",
    submit=T0,
    start=T0 + 10,
    end=T0 + 110,
    failed=0,
    exit=0,
    pe="NONE",
    slots=1,
    task=0,
    cpu=1.5,
    category="NONE",
    pe_task="NONE",
    maxvmem=0,
    account="sge",
):
    return (
        f"all.q:{host}:lab:{user}:{name}:{id}:{account}:0:{submit}:{start}:{end}:{failed}:{exit}:100:"
        f"{'0:' * 17}NONE:defaultdepartment:{pe}:{slots}:{task}:{cpu}:0.0:0.0:{category}:0.000000:{pe_task}:"
        f"{maxvmem}:0:0\n"
    )


def lsf(
    id=1,
    hosts=("h1",),
    options=0,
    begin=0,
    start=T0 + 10,
    requirement="",
    effective="",
    command="./solve",
    status=64,
    exit=0,
    index=0,
    limit=-1,
    estimate=-1,
    usage="0",
    version="10.1",
    submit=T0,
    end=T0 + 110,
    name="job",
    condition="",
):
    text = (
        f'"JOB_FINISH" "{version}" {end} {id} 5001 {options} 1 {submit} {begin} 0 {start} "ada" "normal" '
        f'"{requirement}" "{condition}" "" "login1" "work" "" "" "" "f" 0 {len(hosts)} '
        + "".join(f'"{h}" ' for h in hosts)
        + f'{status} 60.0 "{name}" "{command}" 70.0 5.0 {"0 " * 17}"" "default" {exit} 1 ""'
    )
    if version == "40":  # OpenLava
        return f'{text} {index} 2048 0 "" ""\n'
    text += f' "" {index} 2048 0 "" "" "" "" 0 "" 0 "" -1 "/ada"'
    if version == "6.0":
        return text + "\n"
    return (
        f'{text} "" "" "" {estimate} "" "" 1040 "" 0 "" "" 2 1032 "0" 1033 "0" {usage} {limit} 0 1024 '
        f'"{effective}" "" -1 "" -1 0 "" 0 0 "" 100 "work" 0 "" 0.000000 0.00 0.00 0.00 0.00 0 -1 0 0 0\n'
    )


def swf(
    id=1,
    submit=0,
    wait=0,
    runtime=100,
    allocated=1,
    requested=1,
    limit=-1,
    memory=-1,
    status=1,
    queue=1,
    after=-1,
    think=-1,
):
    request = f"{requested} {limit} {memory}"
    return f"{id} {submit} {wait} {runtime} {allocated} -1 -1 {request} {status} 7 8 -1 {queue} -1 {after} {think}\n"
