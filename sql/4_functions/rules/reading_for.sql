create or replace function ledger_data.reading_for(
    p_tenant text, p_scopes text[], p_valid_at timestamptz default null, p_known_at timestamptz default null,
    p_min_weight float8 default 0
) returns ledger_data.reading
language plpgsql stable as $$
declare
    v_no bigint;
    v_version text;
    v_is_open boolean;
    v_merges_no bigint := (
        select m.merge_no from ledger_data.merge_marks m
        cross join ledger_data.known_by(p_tenant, m.entry_no, p_known_at)
        where m.tenant_id = p_tenant
        order by m.merge_no desc
        limit 1
    );
begin
    select v.record_no, v.version, v.is_open into v_no, v_version, v_is_open
    from ledger_data.vocabularies v
    cross join ledger_data.known_by(p_tenant, v.entry_no, p_known_at)
    where v.tenant_id = p_tenant
    order by v.record_no desc
    limit 1;
    return (
        p_tenant, p_scopes, coalesce(p_valid_at, statement_timestamp()), p_known_at, coalesce(p_min_weight, 0),
        v_no, v_version, coalesce(v_is_open, true), v_merges_no, false, null::jsonb
    );
end
$$;
