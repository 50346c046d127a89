-- Records the changes of status among an audience's fresh versions. Each version is followed by the
-- narrowest audience that can see it, so those that a set in p_narrower covers are left out.
create or replace function ledger_data.record_transitions(
    e ledger_data.entry, a ledger_data.audiences, p_versions ledger_data.projected_version[], p_narrower text[],
    p_now timestamptz
) returns void
language plpgsql as $$
begin
    with changed as materialized (
        select v.version_id, v.version_no, v.status from unnest(p_versions) v
        where v.status <> 'future'
            and v.status <> coalesce((
                select t.status from ledger_data.transitions t
                where t.tenant_id = a.tenant_id and t.version_id = v.version_id
                order by t.entry_no desc, t.record_no desc limit 1
            ), 'current')
            and (p_narrower = '{}' or not exists (select from unnest(p_narrower) n where v.scopes <@ n::text[]))
    )
    insert into ledger_data.transitions
    select e.*, a.scopes, nextval('ledger_data.numbers'), gen_random_uuid(), changed.*, p_now from changed;
end
$$;
