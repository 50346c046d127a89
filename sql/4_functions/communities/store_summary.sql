-- False, with nothing written, if the community or any of the inputs went while the model was writing.
create or replace function ledger_data.store_summary(p_audience_no bigint, p_community_no bigint, p_summary jsonb, p_now timestamptz)
returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    s ledger_data.summaries := jsonb_populate_record(null::ledger_data.summaries, p_summary);
    r ledger_data.reading;
begin
    -- An erasure holds this lock, and the fact workers do not need it.
    perform ledger_data.take_lock(v_tenant, 'embed');
    r := ledger_data.audience_reading(p_audience_no, p_now);
    if not exists (
        select from ledger_data.community_digests(r, p_audience_no, array[p_community_no]) d where d.sentences @> s.inputs
    ) then
        return false;
    end if;
    s.tenant_id := v_tenant;
    s.audience_no := p_audience_no;
    s.community_no := p_community_no;
    delete from ledger_data.summaries
    where tenant_id = v_tenant and audience_no = p_audience_no and community_no = p_community_no;
    insert into ledger_data.summaries select s.*;
    return true;
end
$$;
call ledger_data.expose('ledger_data.store_summary', '{ledger_worker}');
