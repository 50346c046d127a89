-- The numbers of the claims with this subject and predicate. A null stands for any.
create or replace function ledger_data.claims_about(r ledger_data.reading, p_subject text, p_predicate text) returns bigint[]
language plpgsql stable as $$
declare
    v_subjects text[] := ledger_data.same_entities(r, array[p_subject]);
    v_spellings text[];
begin
    if p_predicate is not null then
        v_spellings := coalesce((select spellings from ledger_data.predicate_rules(r, p_predicate)), array[p_predicate]);
    end if;
    if p_subject is null then
        return array(
            select record_no from ledger_data.claims
            where tenant_id = r.tenant_id and (p_predicate is null or predicate = any(v_spellings))
        );
    elsif p_predicate is null then
        return array(
            select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(v_subjects)
        );
    end if;
    return array(
        select record_no from ledger_data.claims
        where tenant_id = r.tenant_id and subject_id = any(v_subjects) and predicate = any(v_spellings)
    );
end
$$;
