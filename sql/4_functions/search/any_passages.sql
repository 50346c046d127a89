-- The first chunks that the caller may be shown, among p_allowed unless that is null.
create or replace function ledger_data.any_passages(
    p_allowed bigint[], p_limit integer, p_filter jsonb, p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns bigint[]
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    f ledger_data.search_filter := jsonb_populate_record(null::ledger_data.search_filter, p_filter);
begin
    return array(
        select c.chunk_no from (
            (select * from ledger_data.chunks where p_allowed is null and tenant_id = r.tenant_id order by chunk_no)
            union all
            (select * from ledger_data.chunks where tenant_id = r.tenant_id and chunk_no = any(p_allowed) order by chunk_no)
            offset 0
        ) c, ledger_data.shown_revision(r, c.document_id, f) s
        where c.scopes <@ r.scopes and s.revision_no = c.revision_no
        limit p_limit
    );
end
$$;
call ledger_data.expose('ledger_data.any_passages', '{ledger_analyst, ledger_service, ledger_worker}');
