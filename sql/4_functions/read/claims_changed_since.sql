-- The caller's claims that were added, decided, preferred, renewed, weighed anew or given other rules after a ledger
-- time, and perhaps a few more. Any other kind of record that the rules come to read must be added here.
create or replace function ledger_data.claims_changed_since(p_known_at timestamptz) returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    v_position bigint := coalesce((
        select position from ledger_data.log
        where tenant_id = v_tenant and (known_at <= p_known_at or p_known_at is null) order by position desc limit 1
    ), 0);
    -- Entries are not sealed in the order of their numbers, but a record's number is above that of its entry.
    v_first bigint := least(
        (select min(entry_no) from ledger_data.log where tenant_id = v_tenant and position > v_position),
        (select min(entry_no) from ledger_data.pending where tenant_id = v_tenant)
    );
    v_causes bigint[] := array(
        select record_no from ledger_data.weights where tenant_id = v_tenant and record_no > v_first
        union all
        select record_no from ledger_data.vocabularies where tenant_id = v_tenant and record_no > v_first
    );
    v_claim_nos bigint[] := array(
        select record_no from ledger_data.claims where tenant_id = v_tenant and record_no > v_first
        union all
        select claim_no from ledger_data.decisions where tenant_id = v_tenant and record_no > v_first
        union all
        select claim_no from ledger_data.preferences where tenant_id = v_tenant and record_no > v_first
        union all
        select c.record_no
        from (select distinct document_id from ledger_data.publications where tenant_id = v_tenant and record_no > v_first) p,
            lateral (select record_no from ledger_data.claims where tenant_id = v_tenant and document_id = p.document_id offset 0) c
    );
begin
    if v_causes <> '{}' then
        v_claim_nos := v_claim_nos || ledger_data.affected_by(v_tenant, v_causes);
    end if;
    return array(
        select record_no from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_claim_nos) and scopes <@ v_scopes
    );
end
$$;
call ledger_data.expose('ledger_data.claims_changed_since', '{ledger_analyst, ledger_service, ledger_worker}');
